import { maxBy, partition, sumBy } from "es-toolkit";
import { mentions } from "../../language/pattern.ts";
import type { ResearchSource } from "../inquiry.ts";
import { countWords } from "../markdown.ts";
import type { Concept, ParsedQuestion } from "../question.ts";
import { type Passage, passagesOf } from "./passages.ts";

export interface Weighed extends Passage {
  /** The share of the question's subject that it and its surroundings speak of. */
  coverage: number;
  lacks: Concept[];
  /** It is on the subject, or its task or thread is. */
  isRelevant: boolean;
  /** It reads like the sort of answer that is wanted. */
  isTelling: boolean;
  score: number;
}

/** Two words of three are not enough if the third is the rarest. */
const COVERED_FROM = 0.7;
const ECHOES_FROM = 0.3;
/** It asks the question too, in an answer's words. */
const LEAVES_OPEN =
  /\?$|\b(?:what|find|finding|identify|determine|investigat\w+|unknown|no known)(?: out| the| its| a| root){0,3} caus|\bcause (?:is |remains )?(?:still )?(?:unknown|unclear|not)|\bhow (?:to|many|much)\b/i;
const WORDS_OF_A_STATEMENT = 10;

function holds(stems: Set<string>, concept: Concept): boolean {
  return concept.stems.some((stem) => stems.has(stem));
}

/** From 0 to 1: the fewer sources have a word, the more it says. */
function raritiesOf(concepts: Concept[], bySource: Passage[][]): Map<Concept, number> {
  return new Map(
    concepts.map((concept) => {
      const holders = bySource.filter((passages) => passages.some(({ own }) => holds(own, concept))).length;
      return [concept, 1 / Math.sqrt(1 + holders)];
    }),
  );
}

/** It speaks of this much of the subject, and of every name in it. */
export function isNear({ coverage, lacks }: Pick<Weighed, "coverage" | "lacks">, least: number): boolean {
  return coverage >= least && !lacks.some(({ isName }) => isName);
}

export function overlap(a: Set<string>, b: Set<string>): number {
  return a.intersection(b).size / Math.max(1, Math.min(a.size, b.size));
}

function weigh({ want, concepts, hints }: ParsedQuestion, rarities: Map<Concept, number>, passage: Passage): Weighed {
  const { own, label, around, sentence, quote, source, isTitle } = passage;
  const share = (some: Concept[], base: number): number => {
    const weightOf = (concept: Concept): number => base + (rarities.get(concept) ?? 0);
    return sumBy(some, weightOf) / sumBy(concepts, weightOf) || 0;
  };
  const [covered, lacks] = partition(concepts, (concept) => around.some((stems) => holds(stems, concept)));
  const coverage = share(covered, 1);
  const isOpen = LEAVES_OPEN.test(sentence);
  const isTelling = want.answers !== undefined && mentions(sentence, want.answers) && !isOpen;
  const inSentence = concepts.filter((concept) => holds(own, concept) && (!concept.isName || concepts.length === 1));
  const withLabel = concepts.filter((concept) => holds(own, concept) || holds(label, concept));
  const merits: [weight: number, degree: number | boolean][] = [
    [1, coverage],
    [0.6, share(inSentence, 0)],
    [0.6, share(withLabel, 0)],
    [0.8, isTelling],
    [0.4, isTelling && want.settles !== undefined && mentions(sentence, want.settles)],
    [0.7, want.ofTask === true && source.origin.kind === "task" && isTitle],
    [0.4, !hints.isDisjointFrom(own)],
    [0.5, Math.min(1, countWords(quote) / WORDS_OF_A_STATEMENT)],
    [-0.3, isOpen],
  ];
  const score = sumBy(merits, ([weight, degree]) => weight * Number(degree));
  const isRelevant = isNear({ coverage, lacks }, COVERED_FROM);
  return { ...passage, coverage, lacks, isRelevant, isTelling, score };
}

/** A reply or an alert seldom names its subject, but its thread or task does. */
function spreadAlongTies(weighed: Weighed[]): Weighed[] {
  const relevant = weighed.filter(({ isRelevant }) => isRelevant);
  const best = maxBy(relevant, ({ score }) => score);
  if (!best) return weighed;
  const ties = new Set(best.source.ties);
  const told = new Set(best.around.flatMap((stems) => [...stems]));
  return weighed.map((passage) => {
    const isTied = !passage.source.isMixed && passage.source.ties.some((tie) => ties.has(tie));
    if (!isTied) return passage;
    const echo = overlap(passage.own, told);
    const joins = isNear(passage, 0) && (passage.isTelling || echo >= ECHOES_FROM);
    if (!joins) return passage;
    // What it borrows from the best passage cannot put it ahead of that.
    const score = Math.min(best.score - 0.01, passage.score + 0.8 * echo + 0.8 * (1 - passage.coverage));
    return { ...passage, isRelevant: true, score: Math.max(score, passage.score) };
  });
}

/** Every passage of the sources, the most useful for this question first. */
export function weighPassages(question: ParsedQuestion, sources: ResearchSource[]): Weighed[] {
  const bySource = sources.map(passagesOf);
  const rarities = raritiesOf(question.concepts, bySource);
  const weighed = bySource.flat().map((passage) => weigh(question, rarities, passage));
  return spreadAlongTies(weighed).sort((a, b) => Number(b.isRelevant) - Number(a.isRelevant) || b.score - a.score);
}

/** The sources in the order of their best passages, each with its passages. */
export function bySource(passages: Weighed[]): Weighed[][] {
  return [...Map.groupBy(passages, ({ source }) => source).values()];
}
