import { type Candidate, DAY, HOUR, isHidden } from "@muster/schema";
import { asksFor, coverage, haveOtherIdentifiers, isSymptom, sharedTerms, type Terms, termsOf } from "./wording.ts";

export const STRONG_MATCH = 0.75;
/** Two reports of an outage this close together need only agree on what is down. */
export const SAME_OUTAGE = 4 * HOUR;
/** How many things two texts must have in common: terms, a symptom, an action, an identifier. */
const ENOUGH_IN_COMMON = 3;
/** The share of the shorter text that the other must have, with and without two terms in both titles. */
const SHARE_IF_TITLED = 0.35;
const SHARE_IF_UNTITLED = 0.7;
/** One title is often the other with more detail, so the one that is better covered counts for more. */
const WEIGHT_OF_BETTER = 0.7;

/** Milliseconds between the spans in which two candidates were current. */
export function timeBetween(a: Candidate, b: Candidate): number {
  return Math.max(0, Date.parse(a.started) - Date.parse(b.at), Date.parse(b.started) - Date.parse(a.at));
}

export function isOutage({ urgency, type, role }: Candidate): boolean {
  return urgency === "critical" && type !== "security" && role !== "request";
}

/** Each names a person, company or product that the other lacks. An outage hits many, so there it means nothing. */
export function nameDifferentThings(a: Candidate, b: Candidate): boolean {
  const namesOwn = (ours: Terms, theirs: Terms): boolean => ours.proper.some((name) => !theirs.all.has(name));
  if (haveOtherIdentifiers(a, b)) return true;
  return !isOutage(a) && !isOutage(b) && namesOwn(termsOf(a), termsOf(b)) && namesOwn(termsOf(b), termsOf(a));
}

/** The same title with one part swapped, as in "rotate the billing API keys" and "rotate the search API keys". */
function fillOneTemplate(ours: Terms, theirs: Terms): boolean {
  const frameOf = (terms: Terms, other: Terms): string =>
    terms.subject
      .map((term) => (other.all.has(term) ? term : "_"))
      .join(" ")
      .replace(/_(?: _)+/g, "_");
  const frame = frameOf(ours, theirs);
  const shared = frame.split(" ").filter((term) => term !== "_");
  return frame.includes("_") && shared.length >= 2 && frame === frameOf(theirs, ours);
}

export function areLookAlikes(a: Candidate, b: Candidate): boolean {
  return nameDifferentThings(a, b) || fillOneTemplate(termsOf(a), termsOf(b));
}

/** Work that someone has planned, such as "Verify webhook signatures", is not a fault in the same part. */
function isPlannedBeside({ role, type, marks }: Candidate, other: Candidate): boolean {
  if (isHidden(role) || other.marks.action !== undefined || termsOf(other).symptoms.length === 0) return false;
  return type === "feature" || (marks.action !== undefined && !isSymptom(marks.action));
}

function areOtherWork(a: Candidate, b: Candidate): boolean {
  const [ours, theirs] = [a.marks.action, b.marks.action];
  if (!isHidden(a.role) && !isHidden(b.role) && ours && theirs && ours !== theirs) return true;
  return !asksFor(a, b) || !asksFor(b, a) || isPlannedBeside(a, b) || isPlannedBeside(b, a);
}

/** A customer's urgent mail may speak of the outage only in its body, but must then fit it well. */
function isOneOutage(a: Candidate, b: Candidate): boolean {
  const [outage, other] = isOutage(a) ? [a, b] : [b, a];
  if (!isOutage(outage) || timeBetween(a, b) > SAME_OUTAGE) return false;
  const [ours, theirs] = [termsOf(outage), termsOf(other)];
  const isCritical = other.urgency === "critical";
  if (isCritical) return ours.subject.some((term) => theirs.subject.includes(term));
  const isUrgentReport = other.role === "report" && other.urgency === "high";
  return isUrgentReport && coverage(ours, theirs) === 1 && coverage(theirs, ours) >= 0.5;
}

/** How many of deadline, severity and day differ. */
export function disagreements(a: Candidate, b: Candidate): number {
  const deadlines = a.due !== undefined && b.due !== undefined && a.due.slice(0, 10) !== b.due.slice(0, 10);
  const severity = (isOutage(a) || isOutage(b)) && a.urgency !== b.urgency && !isOneOutage(a, b);
  return [deadlines, severity, timeBetween(a, b) > DAY].filter(Boolean).length;
}

function isPlannedIssue({ kind, marks }: Candidate): boolean {
  return kind === "issue" && !marks.subject?.split(" ").some(isSymptom);
}

/** A few words in common prove little between long texts, or when they are in neither's title. */
function haveEnoughInCommon(a: Candidate, b: Candidate, sameSymptom: boolean): boolean {
  const [ours, theirs] = [termsOf(a), termsOf(b)];
  const shared = sharedTerms(a, b);
  const sameAction = a.marks.action !== undefined && a.marks.action === b.marks.action;
  const sameNumber = ours.identifiers.some((it) => /\d$/.test(it) && theirs.identifiers.includes(it));
  const titled = ours.subject.filter((term) => theirs.subject.includes(term)).length + Number(sameNumber);
  const longer = Math.max(ours.subject.length, theirs.subject.length);
  // Planned work comes in families with like titles: one issue for each module, library or release.
  if ([a, b].every(isPlannedIssue) && titled < longer) return false;
  const share = shared.length / Math.min(ours.all.size, theirs.all.size);
  const enough = shared.length + Number(sameSymptom || sameAction) + Number(sameNumber) >= ENOUGH_IN_COMMON;
  return enough && (titled >= ENOUGH_IN_COMMON || share >= (titled > 1 ? SHARE_IF_TITLED : SHARE_IF_UNTITLED));
}

/** From 0 to 1: how well each text's subject is found in the other. */
export function fitOf(ours: Terms, theirs: Terms): number {
  const [there, here] = [coverage(ours, theirs), coverage(theirs, ours)];
  return WEIGHT_OF_BETTER * Math.max(there, here) + (1 - WEIGHT_OF_BETTER) * Math.min(there, here);
}

/** Whether two texts that fit well tell of one problem. */
export function describeOneProblem(a: Candidate, b: Candidate): boolean {
  const [ours, theirs] = [termsOf(a), termsOf(b)];
  const sameSymptom = ours.symptoms.some((symptom) => theirs.symptoms.includes(symptom));
  const needsSymptom = ours.symptoms.length > 0 && theirs.symptoms.length > 0;
  if ((needsSymptom && !sameSymptom) || areOtherWork(a, b) || areLookAlikes(a, b)) return false;
  return haveEnoughInCommon(a, b, sameSymptom) || isOneOutage(a, b);
}
