import { crc32 } from "node:zlib";
import type { Vocabulary } from "@muster/judge/tokens";
import { type Intent, intents, questionTags, questionTerms } from "@muster/schema/question";
import { range } from "es-toolkit";
import { answerRows } from "./answers.ts";
import { linesIn } from "./labels.ts";
import { isHeldOut } from "./split.ts";

const MARK = /\[(-?)([^|[\]]+)\|([^\]]+)\]/g;
/** Each epoch sees a question with other values, and in other letter case. */
const VARIANTS = 8;

/** `pool` has all values of each tag. */
function variantOf(marked: string, variant: number, pool: Map<string, string[]>): string {
  if (variant === 0) return marked;
  const dice = (salt: string): number => crc32(`${variant} ${salt} ${marked}`) >>> 3;
  const swapped = marked.replace(MARK, (mark, minus, tag, words) => {
    const others = pool.get(tag) ?? [];
    return dice(words) % 4 ? `[${minus}${tag}|${others[dice(mark) % others.length]}]` : mark;
  });
  const cased = dice("case") % 3 ? swapped : swapped.toLowerCase();
  return dice("end") % 3 ? cased : cased.replace(/[?.]$/, "");
}

function exampleOf(marked: string, label: string, vocabulary: Vocabulary): object {
  const [intent, ...terms] = label.split(" ");
  const values: { start: number; end: number; tag: number; negated: number }[] = [];
  let removed = 0;
  const text = marked.replace(MARK, (mark: string, minus: string, tag: string, words: string, at: number) => {
    values.push({
      start: at - removed,
      end: at - removed + words.length,
      tag: questionTags.indexOf(tag) + 1,
      negated: minus.length,
    });
    removed += mark.length - words.length;
    return words;
  });
  const { ids, shapes, bounds } = vocabulary.tokensOf(text);
  const tags = bounds.map(([from, to]) => {
    const value = values.find(({ start, end }) => to > start && from < end);
    return value ? [value.tag, Number(from <= value.start), value.negated] : [0, 0, 0];
  });
  // Of each term: 0 if it is not meant, 1 if it is, and 2 if it is negated.
  const meant = questionTerms.map((term) => Number(terms.includes(term)) + 2 * Number(terms.includes(`-${term}`)));
  return { ids, shapes, tags, intent: intents.indexOf(intent as Intent), terms: meant };
}

export function readQuestions(vocabulary: Vocabulary): object[] {
  // "Who has it?" and "Is it done?" may be asked of the queue too, and so are left out.
  const onSources = answerRows()
    .map(([, , , question = ""]) => question)
    .filter((question) => /^(?:why|what|how)\b[^[|]*$/i.test(question));
  const lines = [
    ...linesIn("questions"),
    ...onSources.filter((question) => crc32(question) % 3 === 0).map((question) => `${question} => research`),
  ];
  const marks = Map.groupBy(
    lines.flatMap((line) => [...line.matchAll(MARK)]),
    ([, , tag = ""]) => tag,
  );
  const pool = new Map([...marks].map(([tag, all]) => [tag, all.map(([, , , words = ""]) => words)]));
  return lines.flatMap((line) => {
    const [marked = "", label = ""] = line.split(" => ");
    const held_out = isHeldOut(marked, 20);
    return range(held_out ? 1 : VARIANTS).map((variant) => ({
      ...{ held_out, variant },
      ...exampleOf(variantOf(marked, variant, pool), label, vocabulary),
    }));
  });
}
