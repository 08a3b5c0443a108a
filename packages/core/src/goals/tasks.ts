import type { TaskGoal } from "@muster/schema";
import type { Context } from "../store/context.ts";
import type { Fragment, Sql } from "../store/database.ts";
import { chainOf, goalsUnder } from "./tree.ts";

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

export async function goalOfTask(context: Context, id: number): Promise<TaskGoal> {
  const { sql } = context;
  const [nearest] = await sql<{ id: number; goal_id: number }[]>`
    with recursive lineage as (
      select id, parent, ${ownGoal(sql)} as goal_id from tasks where id = ${id}
      union
      select tasks.id, tasks.parent, ${ownGoal(sql)} from lineage join tasks on tasks.id = lineage.parent
      where lineage.goal_id is null)
    select id, goal_id from lineage where goal_id is not null`;
  if (!nearest) return { goal_chain: [], goal_source: "none" };
  return { goal_chain: await chainOf(context, nearest.goal_id), goal_source: nearest.id === id ? "direct" : "parent" };
}
