import { type Candidate, type Instant, isClosed, isHidden } from "@muster/schema";
import { partition } from "es-toolkit";
import { closedBySource, effectiveCandidates, stating } from "../derive/candidates.ts";
import { closedAt, closedByPerson, type Edge, type FuseContext, type Task } from "./working-board.ts";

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

function wouldHideWork(candidate: Candidate, ours: Candidate[], theirs: Candidate[], edge: Edge): boolean {
  if (edge.kind === "copy") return false;
  if (edge.kind === "verdict") return shareTracker(ours, theirs);
  if (edge.kind === "work") {
    const [ourOthers, theirOthers] = [ours.filter((it) => it !== candidate), theirs.filter((it) => it !== edge.other)];
    return shareTracker(ourOthers, theirs) || shareTracker(ours, theirOthers);
  }
  const itemsMatch = edge.kind === "text" && candidate.kind === "issue" && edge.other?.kind === "issue";
  return shareTracker(ours, theirs) || (!itemsMatch && holdsIssue(ours) && holdsIssue(theirs));
}

/** One of the two tasks, or the candidate alone before it has one. */
interface Side {
  candidates: Candidate[];
  closed: Instant | null;
  /** A person closed it, so it would stay closed whatever joined it. */
  closedByHand: boolean;
}

function sideOf(task: Task, now: Instant): Side {
  return { candidates: effectiveCandidates(task), closed: closedAt(task, now), closedByHand: closedByPerson(task) };
}

/** Whether merging would hide open work in a closed task. Talk from before the task closed is not such work. */
function wouldCloseOpenWork({ closed, closedByHand }: Side, other: Side, { kind }: Edge): boolean {
  if (closed === null || other.closed !== null) return false;
  const open = stating(other.candidates).filter(({ state }) => !isClosed(state));
  if (open.some(({ role }) => role === "capture" || (closedByHand && !isHidden(role)))) return true;
  return kind !== "work" && open.some(({ started }) => started > closed);
}

/** Whether an edge may merge its task with the candidate, and with the task that the candidate already has. */
function mayUnite(candidate: Candidate, own: Task | undefined, edge: Edge, { board, now }: FuseContext): boolean {
  const { task } = edge;
  const owner = own ? own.owner : candidate.owner;
  if (candidate.owner !== null && owner === null && task.owner === null) return false;
  if (candidate.role === "remark") return !own && (task.owner === null || task.owner === owner);
  const ours = own
    ? sideOf(own, now)
    : { candidates: [candidate], closed: closedBySource([candidate]), closedByHand: false };
  const theirs = sideOf(task, now);
  // A member may have accepted or started a task, so none is merged with one that a person closed.
  if (own && (board.keptApart(own, task) || ours.closedByHand !== theirs.closedByHand)) return false;
  if (wouldCloseOpenWork(ours, theirs, edge) || wouldCloseOpenWork(theirs, ours, edge)) return false;
  return !wouldHideWork(candidate, ours.candidates, theirs.candidates, edge);
}

export function isOpenAtSource(task: Task): boolean {
  return closedBySource(effectiveCandidates(task)) === null;
}

/** When its source closes, a task is finished even if a member had accepted or started it. */
export function followSource(task: Task, { board }: FuseContext): void {
  if (task.overrides.status && !closedByPerson(task) && !isOpenAtSource(task)) board.setStatus(task, null);
}

function isUniting({ kind }: Edge): boolean {
  return kind === "copy" || kind === "work" || kind === "talk" || kind === "text" || kind === "verdict";
}

/** Follows each edge that no veto stops, and returns the task in which the candidate ends up, if any. */
export function unite(
  candidate: Candidate,
  start: Task | undefined,
  edges: Edge[],
  context: FuseContext,
): Task | undefined {
  const { board } = context;
  let own = start;
  // Shared tasks come first, so that a private one does not affect how they merge.
  const [shared, personal] = partition(edges.filter(isUniting), ({ task }) => task.owner === null);
  for (const edge of [...shared, ...personal]) {
    const task = board.task(edge.task.id);
    if (!task || task === own || !mayUnite(candidate, own, { ...edge, task }, context)) continue;
    const wasOpen = [task, own].some((side) => side?.overrides.status && isOpenAtSource(side));
    if (!own && candidate.owner === null && task.owner !== null) own = board.create(candidate);
    if (own) own = board.merge(own, task, edge.reason);
    else board.join(candidate, task, edge.reason);
    own ??= task;
    if (wasOpen) followSource(own, context);
  }
  return own;
}

/** Private candidates make no links: a link follows its task into a shared one, where all would see it. */
export function link(candidate: Candidate, own: Task, edges: Edge[], { board }: FuseContext): void {
  if (candidate.owner !== null) return;
  const stated = candidate.role === "remark" ? edges.filter(({ kind }) => kind === "talk") : edges;
  for (const { kind, task } of stated) {
    if (task.owner !== null) continue;
    if (kind === "needs") board.link(own, task, "depends");
    else if (kind === "needed") board.link(task, own, "depends");
    else board.link(own, task, "related");
  }
}
