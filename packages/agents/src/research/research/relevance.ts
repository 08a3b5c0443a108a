import { groupBy, maxBy, sumBy } from "es-toolkit";
import { mentions } from "../../language/pattern.ts";
import type { Source } from "../inquiry.ts";
import type { Concept, Question } from "../question.ts";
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
const WORDS_OF_A_STATEMENT = 6;

function holds(stems: Set<string>, concept: Concept): boolean {
  return concept.stems.some((stem) => stems.has(stem));
}

/** The fewer sources have a word, the more it says. */
function weightsOf(concepts: Concept[], bySource: Passage[][]): Map<Concept, number> {
  return new Map(
    concepts.map((concept) => {
      const holders = bySource.filter((passages) => passages.some(({ own }) => holds(own, concept))).length;
      return [concept, 1 + 1 / Math.sqrt(1 + holders)];
    }),
  );
}

export function overlap(a: Set<string>, b: Set<string>): number {
  return a.intersection(b).size / Math.max(1, Math.min(a.size, b.size));
}

function weigh({ want, concepts }: Question, weights: Map<Concept, number>, passage: Passage): Weighed {
  const share = (some: Concept[]): number => sumBy(some, (concept) => weights.get(concept) ?? 0) / total;
  const total = sumBy([...weights.values()], Number) || 1;
  const lacks = concepts.filter((concept) => !passage.around.some((stems) => holds(stems, concept)));
  const coverage = concepts.length ? 1 - share(lacks) : 0;
  const isTelling = want.answers !== undefined && mentions(passage.sentence, want.answers);
  const isStanding = want.ofTask && passage.source.origin.kind === "task" && passage.isTitle;
  const score =
    coverage +
    share(concepts.filter((concept) => holds(passage.own, concept))) +
    (isTelling ? 0.8 : 0) +
    (isStanding ? 0.5 : 0) +
    0.2 * Math.min(1, passage.own.size / WORDS_OF_A_STATEMENT) -
    (passage.sentence.endsWith("?") ? 0.2 : 0);
  const isRelevant = coverage >= COVERED_FROM && !lacks.some(({ isName }) => isName);
  return { ...passage, coverage, lacks, isRelevant, isTelling, score };
}

/** A reply or an alert seldom names its subject, but its thread or task does. */
function spreadAlongTies(weighed: Weighed[]): Weighed[] {
  const relevant = weighed.filter(({ isRelevant }) => isRelevant);
  const best = maxBy(relevant, ({ score }) => score);
  if (!best) return weighed;
  const ties = new Set(best.source.ties);
  const told = new Set(best.around.slice(2).flatMap((stems) => [...stems]));
  return weighed.map((passage) => {
    const isTied = !passage.source.isMixed && passage.source.ties.some((tie) => ties.has(tie));
    if (!isTied) return passage;
    const echo = overlap(passage.own, told);
    const joins = passage.lacks.length > 0 && !passage.lacks.some(({ isName }) => isName);
    const isRelevant = passage.isRelevant || (joins && (passage.isTelling || echo >= 0.3));
    return { ...passage, isRelevant, score: passage.score + 0.4 * echo + (joins ? 0.8 * (1 - passage.coverage) : 0) };
  });
}

/** Every passage of the sources, the most useful for this question first. */
export function weighPassages(question: Question, sources: Source[]): Weighed[] {
  const bySource = sources.map(passagesOf);
  const weights = weightsOf(question.concepts, bySource);
  const weighed = bySource.flat().map((passage) => weigh(question, weights, passage));
  return spreadAlongTies(weighed).sort((a, b) => Number(b.isRelevant) - Number(a.isRelevant) || b.score - a.score);
}

/** The sources in the order of their best passages, each with its passages. */
export function bySource(passages: Weighed[]): Weighed[][] {
  const order = [...new Set(passages.map(({ source }) => source))];
  return Object.values(groupBy(passages, ({ source }) => order.indexOf(source)));
}
