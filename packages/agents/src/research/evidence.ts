// The passages that are quoted for a question, where no language model chooses them.
import { confidences, type TaskSummary } from "@muster/schema";
import { maxBy, minBy, sortBy, uniq, uniqBy } from "es-toolkit";
import { mentions } from "../language/pattern.ts";
import type { Evidence, Finding, ResearchSource } from "./inquiry.ts";
import { literal, wallTime } from "./markdown.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { type Concept, type ParsedQuestion, stemsOf, subjectOf } from "./question.ts";
import type { ScoredPassage } from "./relevance.ts";

export const FINDINGS_AT_MOST = 8;
const RELATED_SHOWN = 2;
const SEQUELS = 2;
const SAME_WORDS_FROM = 0.8;
/** How far a passage's score may lie below the best one's. */
const WORTH_QUOTING_WITHIN = 3;
/** How near to the subject a passage must be to be shown as related, and to be quoted with each confidence. */
const ON_SUBJECT_FROM = { related: 0.3, low: 0.35, medium: 0.43, high: 0.6 };

type Quoted = Omit<Evidence, "provenance">;

/** Fitted to tell a team's own questions from another team's. A passage on db-2 is not on the subject of db-3. */
function onSubject({ features: { words, quotedMeaning }, lacks, stems }: ScoredPassage): number {
  const others = [...stems].filter((stem) => stem.includes("-"));
  if (
    lacks.some(({ stem }) => stem.includes("-") && others.some((other) => other.split("-")[0] === stem.split("-")[0]))
  )
    return 0;
  return quotedMeaning + 0.42 * words;
}

/**
 * The encoder takes Acme for any customer, and the payroll export for any export. So a name that no source has, or the
 * one unknown word where it stands before a known one, means something else than the sources do.
 */
function namesOther({ text, concepts }: ParsedQuestion, unknown: Concept[], passages: ScoredPassage[]): boolean {
  const sources = uniq(passages.map(({ source }) => source));
  const said = sources.map(({ subject, text, origin }) => `${subject} ${origin.author} ${text}`.toLowerCase());
  const absent = unknown.filter(({ word }) => !said.some((words) => words.includes(word.toLowerCase())));
  const qualifies = ({ word }: Concept): boolean =>
    concepts.some((other) => new RegExp(`\\b(?:the|our) ${RegExp.escape(`${word} ${other.word}`)}`, "i").test(text));
  return absent.some((concept) => concept.isName || (unknown.length === 1 && qualifies(concept)));
}

function repeats(passage: Passage, earlier: Passage): boolean {
  if (passage.source === earlier.source)
    return passage.start < earlier.start + earlier.quote.length && earlier.start < passage.start + passage.quote.length;
  const [own, said] = [new Set(stemsOf(passage.quote)), new Set(stemsOf(earlier.quote))];
  return own.intersection(said).size >= SAME_WORDS_FROM * own.size;
}

function withoutRepeats<Of extends Passage>(passages: Of[], most: number): Of[] {
  const chosen: Of[] = [];
  for (const passage of passages)
    if (chosen.length < most && !chosen.some((earlier) => repeats(passage, earlier))) chosen.push(passage);
  return chosen;
}

/**
 * What was said after a passage, since that may answer it or take it back: its author's next message, the reply that
 * fits the question best, and a thread's last word.
 */
function sequelsOf(lead: ScoredPassage): ScoredPassage[] {
  const { talk, place, source } = lead;
  const messages = [...Map.groupBy(talk.slice(place + 1), (passage) => passage.source)]
    .filter(([other]) => other !== source)
    .map(([, own]) => maxBy(own, ({ score }) => score) as ScoredPassage);
  const near = source.isThread ? messages : messages.slice(0, 2 * SEQUELS);
  const told = near.filter(({ stems }) => stems.size > 2);
  const sequels = [
    told.find((other) => other.source.origin.author === source.origin.author),
    maxBy(told, ({ score }) => score),
    source.isThread ? told.at(-1) : undefined,
  ];
  return told.filter((passage) => sequels.includes(passage));
}

function findingOf({ quote, source }: Passage, confidence: Finding["confidence"], zone: string): Finding {
  const { origin, standing } = source;
  return { claim: quote, quote, confidence, origin, standing, when: origin.at ? wallTime(origin.at, zone) : undefined };
}

function whyNothing({ concepts }: ParsedQuestion, unknown: Concept[]): string {
  if (!concepts.length) return "The question names no subject to search for. Name a system, a task or a person.";
  if (unknown.length) return `No source that was found mentions “${literal(subjectOf(unknown))}”.`;
  return `No source speaks of all of “${literal(subjectOf(concepts))}” together.`;
}

function uncertaintyOf(best: ScoredPassage, chosen: ScoredPassage[]): string {
  const names = best.lacks.filter(({ isName }) => isName);
  if (names.length)
    return `The first quote may be about something else: it does not mention “${literal(subjectOf(names))}”.`;
  if (uniq(chosen.map(({ source }) => source)).length === 1) return "Only one source was found.";
  return "The quotes are the nearest to the question, and were not checked against each other.";
}

/** The passages that speak of the subject, quoted as they stand. The first is followed by what came of it. */
export function quotedEvidence(question: ParsedQuestion, passages: ScoredPassage[], zone: string): Quoted {
  const [best] = question.concepts.length ? passages : [];
  const unknown = question.concepts.filter((concept) => passages.every(({ lacks }) => lacks.includes(concept)));
  const reaches = (passage: ScoredPassage, bar: keyof typeof ON_SUBJECT_FROM): boolean =>
    onSubject(passage) >= ON_SUBJECT_FROM[bar];
  const near = passages.filter((it) => best && it.score >= best.score - WORTH_QUOTING_WITHIN && reaches(it, "related"));
  const isOnSubject = best !== undefined && reaches(best, "low") && !namesOther(question, unknown, passages);
  const sequels = isOnSubject ? sequelsOf(best) : [];
  const { isStrict, answers } = question.kind;
  // A lone report of a fault says nothing of its cause.
  const isLone =
    best?.quote === best?.written &&
    sequels.length === 0 &&
    near.every(({ quote }) => !answers || !mentions(quote, answers));
  if (!isOnSubject || (isStrict && isLone)) {
    const uncertainty = isOnSubject
      ? `The sources speak of the subject, but none gives ${question.kind.noun}.`
      : whyNothing(question, unknown);
    const findings = withoutRepeats(near, RELATED_SHOWN).map((passage) => findingOf(passage, "low", zone));
    return { isSufficient: false, findings, unsourced: [], uncertainty };
  }
  const chosen = withoutRepeats([best, ...sequels, ...near], FINDINGS_AT_MOST);
  const findings = chosen.map((passage) => ({
    ...findingOf(passage, confidences.find((bar) => reaches(passage, bar)) ?? "low", zone),
    ...(sequels.includes(passage) && { isSequel: true }),
  }));
  return { isSufficient: true, findings, unsourced: [], uncertainty: uncertaintyOf(best, chosen) };
}

export interface Overview {
  where: string;
  count: number;
  tasks: TaskSummary[];
}

/** One finding for each task: its title, and the first that was said of it. */
export function overviewOf({ where, count, tasks }: Overview, sources: ResearchSource[], zone: string): Quoted {
  const findings = tasks.flatMap(({ id }) => {
    const own = sortBy(
      sources.filter(({ origin }) => origin.task_id === id),
      [({ origin }) => origin.at ?? ""],
    );
    const said = uniqBy(own.flatMap(passagesOf), ({ source }) => source);
    const passage = minBy(said, ({ source }) => Number(source.origin.kind === "task"));
    const title = own.find(({ origin }) => origin.kind === "task")?.origin.title;
    return passage ? { ...findingOf(passage, "high", zone), heading: `${id} ${title}` } : [];
  });
  const rest = count > tasks.length ? ` These are the first ${tasks.length} of ${count}.` : "";
  const uncertainty = `${count ? "It covers the tasks that match" : "No task matches"} “${literal(where || "status:open")}”.${rest}`;
  return { isSufficient: findings.length > 0, isOverview: true, findings, unsourced: [], uncertainty };
}
