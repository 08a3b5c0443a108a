import { goalKey, MusterError, taskKey } from "@muster/schema";
import { goalId } from "@muster/schema/operations/contract";
import type { Call } from "../operations/call.ts";
import { upsertRows } from "../store/bulk.ts";
import { updateTasks } from "../tasks/update.ts";
import { remember } from "../undo/deeds.ts";
import { withGoal } from "./tasks.ts";

export interface GoalChange {
  from: number | null;
  to: number | null;
}

async function ownGoalOf(call: Call, task: number): Promise<number | null> {
  const { goal_source, goal_chain } = await withGoal(call, { id: taskKey(task) });
  return goal_source === "direct" ? goalId.parse(goal_chain[0]?.id) : null;
}

/** Sets or removes the goal of a task that the caller has locked. */
export async function linkGoal(call: Call, task: number, to: number | null): Promise<void> {
  const from = await ownGoalOf(call, task);
  if (from === to) return;
  await upsertRows(call.sql, "task_goals", ["task_id"], [{ task_id: task, goal_id: to }]);
  const changes = { goal: { from: from && goalKey(from), to: to && goalKey(to) } };
  await updateTasks(call, [{ id: task, event: { data: { changes } } }]);
  await remember(call, task, [{ did: "goal", from, to }]);
}

export async function takeBackGoal(call: Call, task: number, { from, to }: GoalChange): Promise<void> {
  if ((await ownGoalOf(call, task)) !== to) throw new MusterError("conflict", "Its goal has changed since.");
  await linkGoal(call, task, from);
}
