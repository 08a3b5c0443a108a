import type { Candidate } from "@muster/schema";
import { identifiersConflict } from "./identifiers.ts";
import { isSymptom } from "./wording.ts";

/** A candidate's wording, unpacked for comparing. Symptoms are kept apart from the things that have them. */
export interface Terms {
  subject: string[];
  all: Set<string>;
  symptoms: string[];
  identifiers: string[];
  proper: string[];
}

const BORROWED_TERMS = 3;
const unpacked = new WeakMap<Candidate, Terms>();

function listOf(joined: string | undefined): string[] {
  return joined ? joined.split(" ") : [];
}

function unpack({ marks }: Candidate): Terms {
  const [subject, detail] = [listOf(marks.subject), listOf(marks.detail)];
  const things = [...subject, ...detail].filter((term) => !isSymptom(term));
  const named = subject.filter((term) => !isSymptom(term));
  return {
    // "Find out why" leaves it to the words around it to say what it is about.
    subject: named.length > 0 ? named : things.slice(0, BORROWED_TERMS),
    all: new Set(things),
    symptoms: [...(subject.some(isSymptom) ? subject : detail), ...listOf(marks.action)].filter(isSymptom),
    identifiers: listOf(marks.identifiers),
    proper: listOf(marks.proper),
  };
}

export function termsOf(candidate: Candidate): Terms {
  const terms = unpacked.get(candidate) ?? unpack(candidate);
  unpacked.set(candidate, terms);
  return terms;
}

/** The terms by which it looks for others' subjects. What is pressing looks by all that it has. */
export function soughtTerms(candidate: Candidate): string[] {
  const isPressing = candidate.urgency === "critical" || candidate.urgency === "high";
  return isPressing ? [...termsOf(candidate).all] : termsOf(candidate).subject;
}

export function sharedTerms(a: Candidate, b: Candidate): string[] {
  return [...termsOf(a).all.intersection(termsOf(b).all)];
}

/** The share of one subject that the other text has anywhere. */
export function coverage(ours: Terms, theirs: Terms): number {
  let covered = 0;
  for (const term of ours.subject) if (theirs.all.has(term)) covered++;
  return covered / (ours.subject.length || 1);
}

/** Whether `talk` asks for the work that `other` stands for, and not for something beside it such as a post-mortem. */
export function asksFor(talk: Candidate, other: Candidate): boolean {
  const { action } = talk.marks;
  if (talk.role !== "request" || action === undefined) return true;
  if (action === other.marks.action || termsOf(other).symptoms.includes(action)) return true;
  if (other.role === "request") return false;
  // "Add…" or "update…" is the work itself only if it brings nothing new, such as tests or monitoring.
  const isChange = action === "change" && (!talk.marks.subject || coverage(termsOf(talk), termsOf(other)) === 1);
  return isChange || (action === "delete" && termsOf(other).subject.includes(action));
}

export function haveOtherIdentifiers(a: Candidate, b: Candidate): boolean {
  return identifiersConflict(termsOf(a).identifiers, termsOf(b).identifiers);
}
