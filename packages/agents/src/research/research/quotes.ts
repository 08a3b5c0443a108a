import type { Confidence } from "@muster/schema";
import { maxBy, uniq } from "es-toolkit";
import type { Evidence, Finding } from "../inquiry.ts";
import { literal } from "../markdown.ts";
import { type ParsedQuestion, subjectOf } from "../question.ts";
import { isNear, overlap, type Weighed } from "./relevance.ts";

export const FINDINGS_AT_MOST = 8;
const FROM_ONE_SOURCE = 2;
/** Of the best passage's score. */
const WORTH_QUOTING_FROM = 0.58;
const HEADING = /^#{1,6} /;
const RELATED_FROM = 0.55;
const RELATED_SHOWN = 3;
const SAME_WORDS_FROM = 0.85;

function repeats(passage: Weighed, earlier: Weighed): boolean {
  if (passage.source !== earlier.source) return overlap(passage.own, earlier.own) >= SAME_WORDS_FROM && passage.isTitle;
  return passage.start < earlier.start + earlier.quote.length && earlier.start < passage.start + passage.quote.length;
}

function choose(relevant: Weighed[]): Weighed[] {
  const least = WORTH_QUOTING_FROM * (relevant[0]?.score ?? 0);
  const chosen: Weighed[] = [];
  for (const passage of relevant) {
    if (chosen.length === FINDINGS_AT_MOST) break;
    if (passage.score < least && !passage.isTelling) continue;
    const isEnough = chosen.filter(({ source }) => source === passage.source).length === FROM_ONE_SOURCE;
    const isSaid = chosen.some((earlier) => earlier.quote === passage.quote || repeats(passage, earlier));
    if (!isEnough && !isSaid) chosen.push(passage);
  }
  return chosen;
}

function confidenceOf({ lacks, isTelling }: Weighed, { want }: ParsedQuestion): Confidence {
  const doubts = Number(lacks.length > 0) + Number(want.isStrict === true && !isTelling);
  return (["high", "medium", "low"] as const)[doubts] ?? "low";
}

function findingOf(passage: Weighed, question: ParsedQuestion): Finding {
  const { quote, source } = passage;
  const { origin, standing } = source;
  return { claim: quote, quote, confidence: confidenceOf(passage, question), origin, standing };
}

function whyNothing({ concepts }: ParsedQuestion, passages: Weighed[]): string {
  if (!concepts.length) return "The question names no subject to search for. Name a system, a task or a person.";
  const unknown = concepts.filter((concept) => passages.every(({ lacks }) => lacks.includes(concept)));
  if (unknown.length) return `No source that was found mentions “${literal(subjectOf(unknown))}”.`;
  return `No source speaks of all of “${literal(subjectOf(concepts))}” together.`;
}

function uncertaintyOf({ want, concepts }: ParsedQuestion, best: Weighed, chosen: Weighed[]): string {
  if (best.lacks.length) return `The best source does not mention “${literal(subjectOf(best.lacks))}”.`;
  if (concepts.length === 1) return `The quotes were chosen by the one word “${literal(subjectOf(concepts))}”.`;
  const voices = uniq(chosen.filter(({ isTelling }) => isTelling || !want.isStrict).map(({ source }) => source));
  if (voices.length === 1) return `Only one source was found that gives ${want.noun}.`;
  const latest = maxBy(chosen, ({ source }) => Date.parse(source.origin.at ?? "") || 0)?.source.origin.at;
  const since = latest ? `, and none is later than ${latest.slice(0, 10)}` : "";
  return `The quotes were matched by their words and not checked against each other${since}.`;
}

function bestFirst({ want }: ParsedQuestion, relevant: Weighed[]): Weighed | undefined {
  return want.isStrict ? relevant.find(({ isTelling }) => isTelling) : relevant[0];
}

/** The evidence that rules can find: the passages that speak of the subject, quoted as they stand. */
export function quotedEvidence(question: ParsedQuestion, passages: Weighed[]): Omit<Evidence, "provenance"> {
  const findingsOf = (chosen: Weighed[]): Finding[] => chosen.map((passage) => findingOf(passage, question));
  const relevant = passages.filter(({ isRelevant, sentence }) => isRelevant && !HEADING.test(sentence));
  const best = bestFirst(question, relevant);
  if (best) {
    const chosen = choose(uniq([best, ...relevant]));
    return {
      isSufficient: true,
      findings: findingsOf(chosen),
      unsourced: [],
      uncertainty: uncertaintyOf(question, best, chosen),
    };
  }
  const related = relevant.length ? relevant : passages.filter((passage) => isNear(passage, RELATED_FROM));
  const uncertainty = relevant.length
    ? `The sources speak of the subject, but none gives ${question.want.noun}.`
    : whyNothing(question, passages);
  return {
    isSufficient: false,
    findings: findingsOf(choose(related).slice(0, RELATED_SHOWN)),
    unsourced: [],
    uncertainty,
  };
}
