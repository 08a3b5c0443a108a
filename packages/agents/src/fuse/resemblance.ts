import { type Candidate, HOUR, isHidden } from "@muster/schema";
import { identifiersConflict } from "./identifiers.ts";
import { actionOf } from "./wording.ts";

/** A candidate's wording, unpacked for comparing. */
interface Terms {
  subject: string[];
  all: Set<string>;
  symptoms: string[];
  identifiers: string[];
}

export const STRONG_MATCH = 0.7;
/** Two reports of an outage this close together need only agree on what is down. */
const SAME_OUTAGE = 6 * HOUR;
const DISAGREEMENT = 0.15;

const unpacked = new WeakMap<Candidate, Terms>();

function listOf(joined: string | undefined): string[] {
  return joined ? joined.split(" ") : [];
}

function isSymptom(term: string): boolean {
  return term.startsWith("!");
}

export function termsOf(candidate: Candidate): Terms {
  const known = unpacked.get(candidate);
  if (known) return known;
  const subject = listOf(candidate.marks.subject);
  const all = [...subject, ...listOf(candidate.marks.detail)];
  const terms = {
    subject: subject.filter((term) => !isSymptom(term)),
    all: new Set(all.filter((term) => !isSymptom(term))),
    symptoms: all.filter(isSymptom),
    identifiers: listOf(candidate.marks.identifiers),
  };
  unpacked.set(candidate, terms);
  return terms;
}

export function sharedTerms(a: Candidate, b: Candidate): string[] {
  return [...termsOf(a).all.intersection(termsOf(b).all)];
}

export function nameDifferentThings(a: Candidate, b: Candidate): boolean {
  return identifiersConflict(termsOf(a).identifiers, termsOf(b).identifiers);
}

/** Milliseconds between the spans in which two candidates were current. */
export function timeBetween(a: Candidate, b: Candidate): number {
  return Math.max(0, Date.parse(a.started) - Date.parse(b.at), Date.parse(b.started) - Date.parse(a.at));
}

/** Whether `talk` asks for the work that `other` stands for, and not for something beside it such as a post-mortem. */
export function asksFor(talk: Candidate, other: Candidate): boolean {
  const { action } = talk.marks;
  return action === undefined || action === (isHidden(other.role) ? other.marks.action : actionOf(other.title));
}

function isOutage(candidate: Candidate): boolean {
  return (candidate.urgency === "critical" || candidate.type === "incident") && termsOf(candidate).symptoms.length > 0;
}

function coverage(ours: Terms, theirs: Terms): number {
  return ours.subject.filter((term) => theirs.all.has(term)).length / (ours.subject.length || 1);
}

/** From 0 to 1: how surely two texts tell of one problem. */
export function resemblance(a: Candidate, b: Candidate): number {
  if (!asksFor(a, b) || !asksFor(b, a) || nameDifferentThings(a, b)) return 0;
  const [ours, theirs] = [termsOf(a), termsOf(b)];
  const sameSymptom = ours.symptoms.some((symptom) => theirs.symptoms.includes(symptom));
  if (!sameSymptom && ours.symptoms.length > 0 && theirs.symptoms.length > 0) return 0;
  const outage = isOutage(a) && isOutage(b) && timeBetween(a, b) <= SAME_OUTAGE;
  const evidence = Math.min(1, (sharedTerms(a, b).length + Number(sameSymptom) + Number(outage)) / 3);
  const fit = Math.max(coverage(ours, theirs), coverage(theirs, ours));
  return fit * evidence - (a.due && b.due && a.due !== b.due ? DISAGREEMENT : 0);
}
