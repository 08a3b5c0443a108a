import { MusterError, type TaskLink, taskKey } from "@muster/schema";
import type { TaskRow, UndoEntry } from "@muster/schema/tables";
import { cycleError, linkUnlessCycle } from "../fusion/links.ts";
import type { Call } from "../runtime/call.ts";
import type { Context } from "../runtime/context.ts";
import { type FoundTask, lockTask, requireTask } from "../tasks/find.ts";
import { type OwnFields, settingsChanged } from "../tasks/own-fields.ts";
import { type TaskChange, updateTasks } from "../tasks/update.ts";

/** Keeps what the caller did to a task, for `undo`. */
export async function recordUndo({ store, actor, now }: Call, task: number, entries: UndoEntry[]): Promise<void> {
  if (entries.length) await store.undo.insert(actor, now, task, entries);
}

/** A member's change to a task that they have locked, which they can undo. */
export async function changeTask(
  call: Call,
  task: TaskRow,
  fields: Partial<OwnFields>,
  event?: TaskChange["event"],
): Promise<void> {
  await Promise.all([
    updateTasks(call, [{ id: task.id, edit: () => ({ ...fields, touched_at: call.now }), event }]),
    recordUndo(call, task.id, settingsChanged(task, { ...task, ...fields })),
  ]);
}

export function requireOpen({ id, status, closed_at }: TaskRow): void {
  if (closed_at !== null) throw new MusterError("conflict", `${taskKey(id)} is ${status}. Reopen it first.`);
}

export function requireUnblocked({ id, blocked_by }: Pick<FoundTask, "id" | "blocked_by">): void {
  if (!blocked_by.length) return;
  const names = blocked_by.map(taskKey);
  const message = `${taskKey(id)} is blocked by ${new Intl.ListFormat("en").format(names)}. Finish or dismiss ${names.length > 1 ? "them" : "it"} first.`;
  throw new MusterError("blocked", message, { blocked_by: names });
}

/** With no actor, it is Muster's own. The caller then updates the task, which indexes and rescores it. */
export async function addComment({ store, actor, now }: Context, task: TaskRow, text: string): Promise<number> {
  const [comment] = await store.comments.insert([
    { task_id: task.id, author: actor, owner: task.owner, text, at: now },
  ]);
  return comment?.id as number;
}

export async function commentOn(call: Call, task: TaskRow, text: string): Promise<void> {
  await recordUndo(call, task.id, [{ did: "comment", comment: await addComment(call, task, text) }]);
}

type Kind = TaskLink["kind"];

/** Takes the lock on links, and then two tasks in the order of their ids, as a fusion does. */
export async function lockPair(call: Call, one: number, other: number): Promise<[FoundTask, FoundTask]> {
  await call.store.locks.links();
  await call.store.tasks.lock([(await requireTask(call, one)).id, (await requireTask(call, other)).id]);
  return [await lockTask(call, one), await lockTask(call, other)];
}

/** Only those who see both ends learn of a link. */
async function recordLink(
  call: Call,
  task: TaskRow,
  other: TaskRow,
  did: "link" | "unlink",
  kind: Kind,
): Promise<void> {
  const [journaled, otherEnd] = task.owner === null && other.owner !== null ? [other, task] : [task, other];
  const data = { kind, task: taskKey(task.id), other: taskKey(other.id) };
  const type = did === "link" ? "task.link_added" : "task.link_removed";
  await updateTasks(call, [{ id: journaled.id, event: { type, data } }, { id: otherEnd.id }]);
  await recordUndo(call, task.id, [{ did, link: { task: task.id, other: other.id, kind } }]);
}

export async function addLink(call: Call, task: TaskRow, other: TaskRow, kind: Kind): Promise<void> {
  if (kind === "depends" && task.owner === null && other.owner !== null) {
    const message = `${taskKey(other.id)} is private, and the team's ${taskKey(task.id)} cannot wait for it. Share it first.`;
    throw new MusterError("conflict", message);
  }
  if (kind !== "depends" && task.id === other.id)
    throw new MusterError("invalid", "A task cannot be linked to itself.");
  const { added, cycles } = await linkUnlessCycle(call, [{ task: task.id, other: other.id, kind }]);
  if (cycles[0]) throw cycleError(cycles[0]);
  if (kind === "depends" && other.closed_at === null) requireOpen(task);
  if (added.length) await recordLink(call, task, other, "link", kind);
}

export async function removeLink(call: Call, task: TaskRow, other: TaskRow, kind: Kind): Promise<void> {
  const isMutual = kind === "related" || kind === "apart";
  const link = { task: task.id, other: other.id, kind };
  const reverse = { task: other.id, other: task.id, kind };
  const removed = await call.store.links.delete(isMutual ? [link, reverse] : [link]);
  if (removed.length) await recordLink(call, task, other, "unlink", kind);
}
