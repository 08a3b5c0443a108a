import { MusterError, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import type { Call } from "../runtime/call.ts";
import type { Context } from "../runtime/context.ts";
import type { FoundTask } from "../tasks/find.ts";
import type { OwnFields } from "../tasks/own-fields.ts";
import { recordUndo, settingsChanged } from "../tasks/undo-log.ts";
import { type TaskChange, updateTasks } from "../tasks/update.ts";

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
export async function addComment(
  { store, actor, now }: Context,
  { id, owner }: TaskRow,
  text: string,
): Promise<number> {
  const [comment] = await store.comments.insert([{ task_id: id, author: actor, owner, text, at: now }]);
  return comment?.id as number;
}

export async function commentOn(call: Call, task: TaskRow, text: string): Promise<void> {
  await recordUndo(call, task.id, [{ did: "comment", comment: await addComment(call, task, text) }]);
}
