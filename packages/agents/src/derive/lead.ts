import { type Candidate, isClosed } from "@muster/schema";
import { bySourceOrder } from "../task-text.ts";

/** Whose words stand best for a task, from best to worst. */
const STANDING: ((candidate: Candidate) => boolean)[] = [
  ({ role, source }) => role === "capture" && source === "muster",
  ({ role, kind }) => role === "item" && kind === "issue",
  ({ role, kind }) => role === "item" && kind !== "pull_request",
  ({ role }) => role === "capture" || role === "review",
  ({ role }) => role === "item",
  ({ role }) => role === "request",
  () => true,
];

function standing(candidate: Candidate): number {
  return STANDING.findIndex((holds) => holds(candidate));
}

/** Candidates in the order in which they have a say, whatever order they came in. */
export function byStanding(a: Candidate, b: Candidate): number {
  return standing(a) - standing(b) || Number(isClosed(a.state)) - Number(isClosed(b.state)) || bySourceOrder(a, b);
}

/** "Please fix this" and "It's down again" name nothing. */
function isTelling({ marks: { subject }, source }: Candidate): boolean {
  return subject === undefined || source === "muster" || /(?:^| )[^! ]/.test(subject);
}

/** The candidate that gives a task its title and description. */
export function leadOf(byRank: Candidate[]): Candidate {
  const lead = byRank.find(isTelling) ?? byRank[0];
  if (!lead) throw new Error("A task needs at least one candidate.");
  return lead;
}
