import type { Instant, Plan } from "@muster/schema";
import { api } from "../api/read.ts";
import { type Undo, write } from "../api/write.ts";
import { choose } from "../kit/picker.tsx";
import { clockTime } from "../kit/words.ts";

/** The store undoes changes to tasks only, so a pin is put back from here. */
function restoring({ date, slots }: Plan, task_id: string): Undo {
  const before = slots.findLast((slot) => slot.task_id === task_id && slot.pinned);
  return async () => {
    await (before ? api("plan_pin", { date, task_id, start: before.start }) : api("plan_unpin", { date, task_id }));
    return before ? `${task_id} is pinned as before` : `${task_id} is free to move again`;
  };
}

export function pin(plan: Plan, task_id: string, start: Instant): Promise<unknown> {
  const outcome = { said: `${task_id} pinned at ${clockTime(start, plan.zone)}`, undo: restoring(plan, task_id) };
  return write("plan_pin", { date: plan.date, task_id, start }, { outcome });
}

export function unpin(plan: Plan, task_id: string): Promise<unknown> {
  const outcome = { said: `${task_id} unpinned`, undo: restoring(plan, task_id) };
  return write("plan_unpin", { date: plan.date, task_id }, { outcome });
}

export function pickPinTime(plan: Plan, task_id: string, starts: Instant[]): void {
  const choices = starts.map((start) => ({ label: clockTime(start, plan.zone), run: () => pin(plan, task_id, start) }));
  choose({ title: `Pin ${task_id} at`, choices });
}
