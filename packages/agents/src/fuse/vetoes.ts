import { type Candidate, type Instant, isClosed, isHidden } from "@muster/schema";
import { closedBySource, stating, voicesOf } from "../derive/voices.ts";
import type { Bond, Scene } from "./bond.ts";
import { closedAt, closedByPerson, type Task } from "./ledger.ts";

function trackedItems(candidates: Candidate[]): Candidate[] {
  return candidates.filter(({ role, kind }) => role === "item" && kind !== "pull_request");
}

/** Whoever filed two items in one tracker, or sent two keys, meant two things. */
export function shareTracker(ours: Candidate[], theirs: Candidate[]): boolean {
  const sources = new Set(trackedItems(ours).map(({ source }) => source));
  if (trackedItems(theirs).some(({ source }) => sources.has(source))) return true;
  const senders = new Set(ours.filter(isKeyedCapture).map(({ author }) => author));
  return theirs.some((other) => isKeyedCapture(other) && senders.has(other.author));
}

function isKeyedCapture({ role, marks }: Candidate): boolean {
  return role === "capture" && marks.series !== undefined;
}

function holdsIssue(candidates: Candidate[]): boolean {
  return candidates.some(({ role, kind }) => role === "review" || (role === "item" && kind !== "alert"));
}

function wouldHideWork(candidate: Candidate, ours: Candidate[], theirs: Candidate[], bond: Bond): boolean {
  if (bond.kind === "copy") return false;
  if (bond.kind === "work") {
    const [ourOthers, theirOthers] = [ours.filter((it) => it !== candidate), theirs.filter((it) => it !== bond.other)];
    return shareTracker(ourOthers, theirs) || shareTracker(ours, theirOthers);
  }
  const itemsMatch = bond.kind === "text" && candidate.kind === "issue" && bond.other?.kind === "issue";
  return shareTracker(ours, theirs) || (!itemsMatch && holdsIssue(ours) && holdsIssue(theirs));
}

/** Work that came up after a task closed is a new episode, which that task must not swallow. */
function cameUpAfter(closed: Instant | null, candidates: Candidate[]): boolean {
  return (
    closed !== null &&
    stating(candidates).some(({ role, started, state }) => role !== "remark" && !isClosed(state) && started > closed)
  );
}

function closureForbids(
  ours: Candidate[],
  own: Task | undefined,
  theirs: Candidate[],
  bond: Bond,
  now: Instant,
): boolean {
  const ourClosing = own ? closedAt(own, now) : closedBySource(ours);
  const theirClosing = closedAt(bond.task, now);
  if (ourClosing !== null && theirClosing !== null) return false;
  if ((own && closedByPerson(own)) || (theirClosing !== null && ours.some(({ role }) => role === "capture")))
    return true;
  if (closedByPerson(bond.task) && (own || !ours.every(({ role }) => isHidden(role)))) return true;
  return (
    bond.kind !== "work" && bond.kind !== "copy" && (cameUpAfter(theirClosing, ours) || cameUpAfter(ourClosing, theirs))
  );
}

/** Whether a bond may make one task of its task and the candidate, with the task that the candidate already has. */
export function mayUnite(candidate: Candidate, own: Task | undefined, bond: Bond, { ledger, now }: Scene): boolean {
  const { task } = bond;
  const owner = own ? own.owner : candidate.owner;
  if (candidate.owner !== null && owner === null && task.owner === null) return false;
  if (candidate.role === "remark") return !own && (task.owner === null || task.owner === owner);
  if (own && ledger.keptApart(own, task)) return false;
  const ours = own ? voicesOf(own) : [candidate];
  const theirs = voicesOf(task);
  return !wouldHideWork(candidate, ours, theirs, bond) && !closureForbids(ours, own, theirs, bond, now);
}
