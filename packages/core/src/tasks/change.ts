import { MusterError, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import type { Call } from "../operations/call.ts";
import { remember } from "../undo/deeds.ts";
import { settingsChanged } from "../undo/settings.ts";
import type { FoundTask } from "./find.ts";
import type { OwnFields } from "./own-fields.ts";
import { type TaskChange, updateTasks } from "./update.ts";

/** A member's change to a task that they have locked, which they can undo. */
export async function changeTask(
  call: Call,
  task: TaskRow,
  fields: Partial<OwnFields>,
  event?: TaskChange["event"],
): Promise<void> {
  await Promise.all([
    updateTasks(call, [{ id: task.id, edit: () => ({ ...fields, touched_at: call.now }), event }]),
    remember(call, task.id, settingsChanged(task, { ...task, ...fields })),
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
