// Reads what the question's model gives. It agrees with train/questions.py.
import { type Intent, type Interpretation, intents, questionTags, questionTerms } from "@muster/schema/question";
import { mean } from "es-toolkit";
import { placeOfHighest, sigmoid, softmax } from "./outputs.ts";
import type { Tokens } from "./tokens.ts";

export interface QuestionScores {
  intent: Float32Array;
  /** For each term: that it is meant, and that it is negated. */
  terms: Float32Array;
  /** For each token: no tag, each tag, that it begins a value, and that it is negated. */
  tags: Float32Array;
}

const TIME = /[:<>]/;
const WIDTH = questionTags.length + 3;

function certaintyOf(probability: number): number {
  return Math.max(probability, 1 - probability);
}

export function interpretationOf(text: string, { shapes, bounds }: Tokens, scores: QuestionScores): Interpretation {
  const shares = softmax([...scores.intent]);
  const certainties: number[] = [1];
  const isTrue = (score: number): boolean => certainties.push(certaintyOf(sigmoid(score))) > 0 && score > 0;
  const terms = questionTerms.flatMap((term, at) =>
    isTrue(scores.terms[2 * at] as number) ? { term, isNegated: isTrue(scores.terms[2 * at + 1] as number) } : [],
  );

  const runs: { start: number; end: number; tags: number[][]; negated: number[] }[] = [];
  let isInside = false;
  for (const [token, [start, end]] of bounds.entries()) {
    if (!shapes[token]) continue;
    const own = [...scores.tags.subarray(token * WIDTH, (token + 1) * WIDTH)];
    const [none = 1, ...tags] = softmax(own.slice(0, -2));
    const [begins = 0, negated = 0] = own.slice(-2);
    // A word is never two values, and two times of one kind never stand side by side.
    const tag = placeOfHighest(tags);
    const goesOn = TIME.test(questionTags[tag] as string) && tag === placeOfHighest(runs.at(-1)?.tags.at(-1) ?? []);
    const isJoined = runs.at(-1)?.end === start || goesOn;
    if (none < 0.5 && (!isInside || (begins > 0 && !isJoined))) runs.push({ start, end, tags: [], negated: [] });
    isInside = none < 0.5;
    const run = runs.at(-1);
    if (!isInside || !run) continue;
    run.end = end;
    run.tags.push(tags);
    run.negated.push(negated);
  }
  const values = runs.map(({ start, end, tags, negated }) => {
    const means = questionTags.map((_, at) => mean(tags.map((shares) => shares[at] as number)));
    certainties.push(Math.max(...means));
    const words = text.slice(start, end).replace(/['’]s$/, "");
    return { tag: questionTags[placeOfHighest(means)] as string, text: words, isNegated: isTrue(mean(negated)) };
  });
  const certainty = { intent: Math.max(...shares), parts: Math.min(...certainties) };
  return { question: text, intent: intents[placeOfHighest(shares)] as Intent, terms, values, certainty };
}
