import { MusterError, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import type { Context } from "../runtime/context.ts";
import { renewLease } from "./update.ts";

export type FoundTask = TaskRow & { blocked_by: number[] };

/** The task with this id, or the one that it was merged into, if the actor may see it. Renews the actor's lease. */
export async function requireTask(context: Context, id: number): Promise<FoundTask> {
  const task = await context.store.tasks.find(id);
  if (!task) throw new MusterError("not_found", `There is no task ${taskKey(id)}.`);
  return { ...task, lease_until: await renewLease(context, task) };
}

/** As `requireTask`, and nobody else changes the task until the transaction ends. */
export async function lockTask(context: Context, id: number): Promise<FoundTask> {
  for (;;) {
    const found = await requireTask(context, id);
    await context.store.tasks.lock([found.id]);
    // Read anew: while we waited for the lock, it may have changed or been merged away.
    const task = await requireTask(context, id);
    if (task.id === found.id) return task;
  }
}
