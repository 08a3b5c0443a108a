import { groupBy, maxBy, partition, sumBy, takeWhile, uniq } from "es-toolkit";
import { mentions } from "../language/pattern.ts";
import { sentencesOf } from "../language/sentences.ts";
import type { Evidence, Finding, ResearchSource } from "./inquiry.ts";
import { countWords, literal } from "./markdown.ts";
import { type Concept, type ParsedQuestion, stemsOf, subjectOf } from "./question.ts";

/** A sentence, and the words around it that say what it is about. */
interface Passage {
  source: ResearchSource;
  sentence: string;
  /** The sentence, and those that carry it on. It is in the source, letter for letter. */
  quote: string;
  start: number;
  isTitle: boolean;
  own: Set<string>;
  /** Its source's title, author and names. */
  label: Set<string>;
  around: Set<string>[];
}

/** How many sentences to either side bear on one. */
const REACH = 12;
const QUOTE_LENGTH = 340;

function passagesOf(source: ResearchSource): Passage[] {
  const { text, origin, isMixed } = source;
  let position = 0;
  let heading = new Set<string>();
  const sentences = sentencesOf(text).map(({ quote, block, isItem }) => {
    const start = text.indexOf(quote, position);
    position = start + quote.length;
    const own = new Set(stemsOf(quote));
    if (quote.startsWith("#")) heading = own;
    return { quote, block, isItem, start, end: position, own, heading };
  });
  const names = [origin.title, origin.author, origin.task_id, ...source.aliases];
  const label = new Set(stemsOf(names.join(" ")));
  const blocks = groupBy(sentences, ({ block }) => block);
  return (isMixed ? Object.values(blocks) : [sentences]).flatMap((run) =>
    run.map(({ quote, block, start, end, own, heading }, at) => {
      const following = run.slice(at + 1, at + REACH);
      const carried = quote.endsWith(":")
        ? takeWhile(following, ({ isItem }) => isItem)
        : following.slice(0, 2).filter((next) => next.block === block);
      const last = carried.findLast((next) => next.end - start <= QUOTE_LENGTH);
      const near = run.slice(Math.max(0, at - REACH), at + REACH + 1).map((other) => other.own);
      return {
        source,
        sentence: quote,
        quote: text.slice(start, last?.end ?? end),
        start,
        isTitle: block === 0 && origin.title.includes(quote),
        own,
        label,
        around: [label, heading, ...near],
      };
    }),
  );
}

export interface ScoredPassage extends Passage {
  /** The share of the question's subject that it and its surroundings speak of. */
  coverage: number;
  lacks: Concept[];
  /** It is on the subject, or its task or thread is. */
  isRelevant: boolean;
  /** It reads like the sort of answer that is wanted. */
  looksLikeAnswer: boolean;
  score: number;
}

/** Two words of three are not enough if the third is the rarest. */
const COVERED_FROM = 0.7;
const OVERLAPS_FROM = 0.3;
/** It asks the question too, in an answer's words. */
const LEAVES_OPEN =
  /\?$|\b(?:what|find|finding|identify|determine|investigat\w+|unknown|no known)(?: out| the| its| a| root){0,3} caus|\bcause (?:is |remains )?(?:still )?(?:unknown|unclear|not)|\bhow (?:to|many|much)\b/i;
const WORDS_OF_A_STATEMENT = 10;

function holds(stems: Set<string>, concept: Concept): boolean {
  return concept.stems.some((stem) => stems.has(stem));
}

/** From 0 to 1: the fewer sources have a word, the more it says. */
function rarityOf(concept: Concept, bySource: Passage[][]): number {
  const holders = bySource.filter((passages) => passages.some(({ own }) => holds(own, concept)));
  return 1 / Math.sqrt(1 + holders.length);
}

/** It speaks of this much of the subject, and of every name in it. */
export function isNear({ coverage, lacks }: Pick<ScoredPassage, "coverage" | "lacks">, least: number): boolean {
  return coverage >= least && !lacks.some(({ isName }) => isName);
}

export function overlap(a: Set<string>, b: Set<string>): number {
  return a.intersection(b).size / Math.max(1, Math.min(a.size, b.size));
}

function scorePassage(
  { kind, concepts, hints }: ParsedQuestion,
  rarities: Map<Concept, number>,
  passage: Passage,
): ScoredPassage {
  const { own, label, around, sentence, quote, source, isTitle } = passage;
  const share = (some: Concept[], base: number): number => {
    const weightOf = (concept: Concept): number => base + (rarities.get(concept) ?? 0);
    return sumBy(some, weightOf) / sumBy(concepts, weightOf) || 0;
  };
  const [covered, lacks] = partition(concepts, (concept) => around.some((stems) => holds(stems, concept)));
  const coverage = share(covered, 1);
  const isOpen = LEAVES_OPEN.test(sentence);
  const looksLikeAnswer = kind.answers !== undefined && mentions(sentence, kind.answers) && !isOpen;
  const inSentence = concepts.filter((concept) => holds(own, concept) && (!concept.isName || concepts.length === 1));
  const withLabel = concepts.filter((concept) => holds(own, concept) || holds(label, concept));
  const features: [weight: number, degree: number | boolean][] = [
    [1, coverage],
    [0.6, share(inSentence, 0)],
    [0.6, share(withLabel, 0)],
    [0.8, looksLikeAnswer],
    [0.4, looksLikeAnswer && kind.settles !== undefined && mentions(sentence, kind.settles)],
    [0.7, kind.ofTask === true && source.origin.kind === "task" && isTitle],
    [0.4, !hints.isDisjointFrom(own)],
    [0.5, Math.min(1, countWords(quote) / WORDS_OF_A_STATEMENT)],
    [-0.3, isOpen],
  ];
  const score = sumBy(features, ([weight, degree]) => weight * Number(degree));
  const isRelevant = isNear({ coverage, lacks }, COVERED_FROM);
  return { ...passage, coverage, lacks, isRelevant, looksLikeAnswer, score };
}

/** A reply or an alert seldom names its subject, but its thread or task does. */
function spreadToRelated(scored: ScoredPassage[]): ScoredPassage[] {
  const relevant = scored.filter(({ isRelevant }) => isRelevant);
  const best = maxBy(relevant, ({ score }) => score);
  if (!best) return scored;
  const ties = new Set(best.source.ties);
  const told = new Set(best.around.flatMap((stems) => [...stems]));
  return scored.map((passage) => {
    const isTied = !passage.source.isMixed && passage.source.ties.some((tie) => ties.has(tie));
    if (!isTied) return passage;
    const shared = overlap(passage.own, told);
    const joins = isNear(passage, 0) && (passage.looksLikeAnswer || shared >= OVERLAPS_FROM);
    if (!joins) return passage;
    // What it borrows from the best passage cannot put it ahead of that.
    const score = Math.min(best.score - 0.01, passage.score + 0.8 * shared + 0.8 * (1 - passage.coverage));
    return { ...passage, isRelevant: true, score: Math.max(score, passage.score) };
  });
}

/** Every passage of the sources, the most useful for this question first. */
export function scorePassages(question: ParsedQuestion, sources: ResearchSource[]): ScoredPassage[] {
  const bySource = sources.map(passagesOf);
  const rarities = new Map(question.concepts.map((concept) => [concept, rarityOf(concept, bySource)]));
  const scored = bySource.flat().map((passage) => scorePassage(question, rarities, passage));
  return spreadToRelated(scored).sort((a, b) => Number(b.isRelevant) - Number(a.isRelevant) || b.score - a.score);
}

export const FINDINGS_AT_MOST = 8;
const FROM_ONE_SOURCE = 2;
/** Of the best passage's score. */
const WORTH_QUOTING_FROM = 0.58;
const HEADING = /^#{1,6} /;
const RELATED_FROM = 0.55;
const RELATED_SHOWN = 3;
const SAME_WORDS_FROM = 0.85;

function repeats(passage: ScoredPassage, earlier: ScoredPassage): boolean {
  if (passage.source !== earlier.source) return overlap(passage.own, earlier.own) >= SAME_WORDS_FROM && passage.isTitle;
  return passage.start < earlier.start + earlier.quote.length && earlier.start < passage.start + passage.quote.length;
}

function choose(relevant: ScoredPassage[]): ScoredPassage[] {
  const least = WORTH_QUOTING_FROM * (relevant[0]?.score ?? 0);
  const chosen: ScoredPassage[] = [];
  for (const passage of relevant) {
    if (chosen.length === FINDINGS_AT_MOST) break;
    if (passage.score < least && !passage.looksLikeAnswer) continue;
    const isEnough = chosen.filter(({ source }) => source === passage.source).length === FROM_ONE_SOURCE;
    const isSaid = chosen.some((earlier) => earlier.quote === passage.quote || repeats(passage, earlier));
    if (!isEnough && !isSaid) chosen.push(passage);
  }
  return chosen;
}

function findingOf({ quote, source, lacks, looksLikeAnswer }: ScoredPassage, { kind }: ParsedQuestion): Finding {
  const doubts = Number(lacks.length > 0) + Number(kind.isStrict === true && !looksLikeAnswer);
  const confidence = (["high", "medium", "low"] as const)[doubts] ?? "low";
  return { claim: quote, quote, confidence, origin: source.origin, standing: source.standing };
}

function whyNothing({ concepts }: ParsedQuestion, passages: ScoredPassage[]): string {
  if (!concepts.length) return "The question names no subject to search for. Name a system, a task or a person.";
  const unknown = concepts.filter((concept) => passages.every(({ lacks }) => lacks.includes(concept)));
  if (unknown.length) return `No source that was found mentions “${literal(subjectOf(unknown))}”.`;
  return `No source speaks of all of “${literal(subjectOf(concepts))}” together.`;
}

function uncertaintyOf({ kind, concepts }: ParsedQuestion, best: ScoredPassage, chosen: ScoredPassage[]): string {
  if (best.lacks.length) return `The best source does not mention “${literal(subjectOf(best.lacks))}”.`;
  if (concepts.length === 1) return `The quotes were chosen by the one word “${literal(subjectOf(concepts))}”.`;
  const sources = uniq(
    chosen.filter(({ looksLikeAnswer }) => looksLikeAnswer || !kind.isStrict).map(({ source }) => source),
  );
  if (sources.length === 1) return `Only one source was found that gives ${kind.noun}.`;
  const latest = maxBy(chosen, ({ source }) => Date.parse(source.origin.at ?? "") || 0)?.source.origin.at;
  const since = latest ? `, and none is later than ${latest.slice(0, 10)}` : "";
  return `The quotes were matched by their words and not checked against each other${since}.`;
}

/** The evidence that rules can find: the passages that speak of the subject, quoted as they stand. */
export function quotedEvidence(question: ParsedQuestion, passages: ScoredPassage[]): Omit<Evidence, "provenance"> {
  const findingsOf = (chosen: ScoredPassage[]): Finding[] => chosen.map((passage) => findingOf(passage, question));
  const relevant = passages.filter(({ isRelevant, sentence }) => isRelevant && !HEADING.test(sentence));
  const best = relevant.find(({ looksLikeAnswer }) => looksLikeAnswer || !question.kind.isStrict);
  if (best) {
    const chosen = choose(uniq([best, ...relevant]));
    const uncertainty = uncertaintyOf(question, best, chosen);
    return { isSufficient: true, findings: findingsOf(chosen), unsourced: [], uncertainty };
  }
  const related = relevant.length ? relevant : passages.filter((passage) => isNear(passage, RELATED_FROM));
  const uncertainty = relevant.length
    ? `The sources speak of the subject, but none gives ${question.kind.noun}.`
    : whyNothing(question, passages);
  const findings = findingsOf(choose(related).slice(0, RELATED_SHOWN));
  return { isSufficient: false, findings, unsourced: [], uncertainty };
}
