import { type Candidate, type Instant, isClosed, isHidden } from "@muster/schema";
import { closedBySource, stating, voicesOf } from "../derive/candidates.ts";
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

/** One of the two tasks, or the candidate alone before it has one. */
interface Side {
  voices: Candidate[];
  closed: Instant | null;
  /** A person closed it, so it would stay closed whatever joined it. */
  sealed: boolean;
}

function sideOf(task: Task, now: Instant): Side {
  return { voices: voicesOf(task), closed: closedAt(task, now), sealed: closedByPerson(task) };
}

/** Whether merging would hide open work in a closed task. Talk from before the task closed is not such work. */
function wouldSwallow({ closed, sealed }: Side, other: Side, { kind }: Bond): boolean {
  if (closed === null || other.closed !== null) return false;
  const open = stating(other.voices).filter(({ state }) => !isClosed(state));
  if (open.some(({ role }) => role === "capture" || (sealed && !isHidden(role)))) return true;
  return kind !== "work" && open.some(({ started }) => started > closed);
}

/** Whether a bond may make one task of its task and the candidate, with the task that the candidate already has. */
export function mayUnite(candidate: Candidate, own: Task | undefined, bond: Bond, { ledger, now }: Scene): boolean {
  const { task } = bond;
  const owner = own ? own.owner : candidate.owner;
  if (candidate.owner !== null && owner === null && task.owner === null) return false;
  if (candidate.role === "remark") return !own && (task.owner === null || task.owner === owner);
  const ours = own ? sideOf(own, now) : { voices: [candidate], closed: closedBySource([candidate]), sealed: false };
  const theirs = sideOf(task, now);
  // A member may have accepted or started a task, so none is merged with one that a person closed.
  if (own && (ledger.keptApart(own, task) || ours.sealed !== theirs.sealed)) return false;
  if (wouldSwallow(ours, theirs, bond) || wouldSwallow(theirs, ours, bond)) return false;
  return !wouldHideWork(candidate, ours.voices, theirs.voices, bond);
}
