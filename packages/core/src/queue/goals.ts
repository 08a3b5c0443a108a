import { type GoalBrief, goalKey, MusterError, type TaskGoal, taskKey } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { GoalRow } from "@muster/schema/tables/goals";
import type { Fragment, Sql } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

export async function requireGoal({ sql }: Context, id: number): Promise<GoalRow> {
  const [goal] = await sql<GoalRow[]>`select * from goals where id = ${id}`;
  if (!goal) throw new MusterError("not_found", `There is no goal ${goalKey(id)}.`);
  return goal;
}

export function briefOf({ id, title, why, status }: GoalRow): GoalBrief {
  return { id: goalKey(id), title, why, status };
}

/** Loads these goals' ancestors, and returns what makes the chain of any of them, leaf first. */
export async function chainsOf({ sql }: Context, ids: number[]): Promise<(id: number) => GoalBrief[]> {
  const rows = ids.length
    ? await sql<GoalRow[]>`
        with recursive above as (
          select * from goals where id = any(${ids})
          union select goals.* from above join goals on goals.id = above.parent)
        select * from above`
    : [];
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

/** Selects `(root, id)` for each of these goals, paired with itself and with each goal below it. */
export function goalTrees(sql: Sql, roots: number[]): Fragment {
  return sql`
    with recursive tree as (
      select id as root, id from goals where id = any(${roots})
      union select root, goals.id from tree join goals on goals.parent = tree.id)
    select * from tree`;
}

export function goalsUnder(sql: Sql, roots: number[]): Fragment {
  return sql`select id from (${goalTrees(sql, roots)}) tree`;
}

/** The goal that was set on `tasks.id`, or else on a task that was merged into it and was as widely seen. */
function ownGoal(sql: Sql): Fragment {
  return sql`(
    select goal_id from (
      select tasks.id, 0 as distance
      union all
      select id, case when merged_into = survivor then 1 else 2 end from merges where survivor = tasks.id
    ) named join task_goals on task_id = named.id
    where distance = 0
      or (select parts -> 'task' ->> 'owner' from merges where id = named.id) is not distinct from tasks.owner
    order by distance, named.id limit 1)`;
}

/** Selects `(id, goal_id)` for each task whose goal, its own or an ancestor's, is among those that `goals` selects. */
export function tasksOfGoals(sql: Sql, goals: Fragment): Fragment {
  return sql`
    with recursive serving as (
      select tasks.id, own.goal_id from tasks, lateral ${ownGoal(sql)} own
      where own.goal_id in (${goals}) and tasks.id in (
        select coalesce(survivor, task_id) from task_goals left join merges on merges.id = task_id
        where goal_id in (${goals}))
      union
      select tasks.id, goal_id from serving join tasks on tasks.parent = serving.id where ${ownGoal(sql)} is null)
    select * from serving`;
}

/** A condition on `tasks`: it serves this goal, or one below it. */
export function servesGoal(sql: Sql, goal: number): Fragment {
  return sql`tasks.id in (select id from (${tasksOfGoals(sql, goalsUnder(sql, [goal]))}) serving)`;
}

/** Gives each task its goal: its own, or else its nearest ancestor's. */
export async function withGoals<Item extends { id: string }>(
  context: Context,
  items: Item[],
): Promise<(Item & TaskGoal)[]> {
  const { sql } = context;
  const nearest = await sql<{ task: number; goal_id: number; direct: boolean }[]>`
    with recursive lineage as (
      select id as task, id, parent, ${ownGoal(sql)} as goal_id from tasks
      where id = any(${items.map(({ id }) => taskId.parse(id))})
      union
      select task, tasks.id, tasks.parent, ${ownGoal(sql)} from lineage join tasks on tasks.id = lineage.parent
      where lineage.goal_id is null)
    select task, goal_id, id = task as direct from lineage where goal_id is not null`;
  const goalOf = new Map(nearest.map((row) => [taskKey(row.task), row]));
  const chainOf = await chainsOf(
    context,
    nearest.map(({ goal_id }) => goal_id),
  );
  return items.map((item) => {
    const goal = goalOf.get(item.id);
    if (!goal) return { ...item, goal_chain: [], goal_source: "none" };
    return { ...item, goal_chain: chainOf(goal.goal_id), goal_source: goal.direct ? "direct" : "parent" };
  });
}

export async function withGoal<Item extends { id: string }>(context: Context, item: Item): Promise<Item & TaskGoal> {
  return (await withGoals(context, [item]))[0] as Item & TaskGoal;
}
