import { type MusterError, taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import { uniq } from "es-toolkit";
import type { Call } from "../operations/call.ts";
import { unlessRefused } from "../operations/refusal.ts";
import { editTask } from "./edit.ts";
import { lockTask } from "./find.ts";
import { listTasks } from "./view.ts";

export async function editMany(
  call: Call,
  { ids, ...edit }: Parsed<"task_edit_many">,
): Promise<Output<"task_edit_many">> {
  const edited: number[] = [];
  const refusals = new Map<number, MusterError>();
  const attempt = async (id: number): Promise<void> => {
    const refusal = await unlessRefused(call, async (part) => {
      const task = await lockTask(part, id);
      await editTask(part, task, edit);
      edited.push(task.id);
    });
    if (refusal) refusals.set(id, refusal);
    else refusals.delete(id);
  };
  // Closing one task may unblock another that was refused before it.
  let pending = uniq(ids).sort((a, b) => a - b);
  while (pending.length) {
    const before = edited.length;
    for (const id of pending) await attempt(id);
    pending = edited.length > before ? pending.filter((id) => refusals.get(id)?.code === "blocked").reverse() : [];
  }
  const { items } = await listTasks(call, call.sql`id = any(${edited})`, { limit: ids.length });
  return { items, refused: [...refusals].map(([id, { code, message }]) => ({ id: taskKey(id), code, message })) };
}
