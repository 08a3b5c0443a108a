import { type Goal, type GoalBrief, goalKey, MusterError, type TaskGoal, taskKey } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { GoalRow } from "@muster/schema/tables";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";

export async function requireGoal({ store }: Context, id: number): Promise<GoalRow> {
  const goal = await store.goals.find(id);
  if (!goal) throw new MusterError("not_found", `There is no goal ${goalKey(id)}.`);
  return goal;
}

function briefOf({ id, title, why, status }: GoalRow): GoalBrief {
  return { id: goalKey(id), title, why, status };
}

/** Loads these goals' ancestors, and returns what makes the chain of any of them, leaf first. */
async function chainsOf({ store }: Context, ids: number[]): Promise<(id: number) => GoalBrief[]> {
  const rows = ids.length ? await store.goals.withAncestors(ids) : [];
  const goals = new Map<number | null, GoalRow>(rows.map((row) => [row.id, row]));
  return (id) => {
    const chain: GoalBrief[] = [];
    for (let goal = goals.get(id); goal; goal = goals.get(goal.parent)) chain.push(briefOf(goal));
    return chain;
  };
}

export async function chainOf(context: Context, id: number): Promise<GoalBrief[]> {
  return (await chainsOf(context, [id]))(id);
}

/** Gives each goal its counts, of the tasks that the actor may see. */
export async function rollUp(context: Context, goals: GoalRow[]): Promise<Goal[]> {
  const serving = await asSystem(context).store.goals.serving(goals.map(({ id }) => id));
  const counts = new Map((await context.store.goals.counts(serving)).map(({ root, ...count }) => [root, count]));
  return goals.map((goal) => ({
    ...briefOf(goal),
    parent: goal.parent ? goalKey(goal.parent) : null,
    ...(counts.get(goal.id) ?? { open: 0, done: 0 }),
  }));
}

/** Gives each task its goal: its own, or else its nearest ancestor's. */
export async function withGoals<Item extends { id: string }>(
  context: Context,
  items: Item[],
): Promise<(Item & TaskGoal)[]> {
  const nearest = await asSystem(context).store.goals.ofTasks(items.map(({ id }) => taskId.parse(id)));
  const goalOf = new Map(nearest.map((row) => [taskKey(row.task), row]));
  const goalIds = nearest.map(({ goal_id }) => goal_id);
  const chainOf = await chainsOf(context, goalIds);
  return items.map((item) => {
    const goal = goalOf.get(item.id);
    if (!goal) return { ...item, goal_chain: [], goal_source: "none" };
    return { ...item, goal_chain: chainOf(goal.goal_id), goal_source: goal.direct ? "direct" : "parent" };
  });
}

export async function withGoal<Item extends { id: string }>(context: Context, item: Item): Promise<Item & TaskGoal> {
  return (await withGoals(context, [item]))[0] as Item & TaskGoal;
}
