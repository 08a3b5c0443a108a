import type { GoalStatus } from "@muster/schema";
import { type GoalRow, goals, taskGoals } from "@muster/schema/tables";
import { and, eq, sql } from "drizzle-orm";
import { ifGiven, insertInto, selectFrom, updateBy, upsertInto } from "../builder.ts";
import type { Ids, Int, Maybe, Param } from "../params.ts";
import { row, rows } from "../statement.ts";

/** The goal that was set on `tasks.id`, or else on a task that was merged into it and was as widely seen. */
const ownGoal = sql`(
  select goal_id from (
    select tasks.id, 0 as distance
    union all
    select id, case when merged_into = survivor then 1 else 2 end from merges where survivor = tasks.id
  ) named join task_goals on task_id = named.id
  where distance = 0
    or (select parts -> 'task' ->> 'owner' from merges where id = named.id) is not distinct from tasks.owner
  order by distance, named.id limit 1)`;

/** The tasks that serve a goal, or one below it. */
export interface Serving {
  root: number;
  ids: number[];
}

export const member = {
  insert: insertInto(goals, { returning: ["id"] }),
  update: updateBy(goals, "id"),
  link: upsertInto(taskGoals, "task_id"),
  find: row((id: Int) => selectFrom(goals).where(eq(goals.id, id))),
  children: rows((id: Int) => selectFrom(goals).where(eq(goals.parent, id)).orderBy(goals.id)),
  list: rows((status: Maybe<GoalStatus>, after: Int, limit: Int) =>
    selectFrom(goals)
      .where(and(sql`id > ${after}::bigint`, ifGiven(status, "text", eq(goals.status, status))))
      .orderBy(goals.id)
      .limit(limit),
  ),
  withAncestors: rows(
    (ids: Ids) => sql<GoalRow>`
    with recursive above as (
      select * from goals where id = any(${ids})
      union select goals.* from above join goals on goals.id = above.parent)
    select * from above`,
  ),
  counts: rows(
    (serving: Param<Serving[]>) => sql<{ root: number; open: number; done: number }>`
    select root, counted.* from json_to_recordset(${serving}::json) serving (root int, ids int[]), lateral (
      select count(*) filter (where closed_at is null) as open, count(*) filter (where status = 'done') as done
      from tasks where id = any(ids)) counted`,
  ),
};

// A shared task inherits the goal of a private parent too, so these follow everyone's tasks.
export const system = {
  /** Of each task that has one: its own goal, or else its nearest ancestor's. */
  ofTasks: rows(
    (ids: Ids) => sql<{ task: number; goal_id: number; direct: boolean }>`
    with recursive lineage as (
      select id as task, id, parent, ${ownGoal} as goal_id from tasks where id = any(${ids})
      union
      select task, tasks.id, tasks.parent, ${ownGoal} from lineage join tasks on tasks.id = lineage.parent
      where lineage.goal_id is null)
    select task, goal_id, id = task as direct from lineage where goal_id is not null`,
  ),
  serving: rows(
    (roots: Ids) => sql<Serving>`
    with recursive tree as (
      select id as root, id from goals where id = any(${roots})
      union select root, goals.id from tree join goals on goals.parent = tree.id),
    serving as (
      select tasks.id, own.goal_id from tasks, lateral ${ownGoal} own
      where own.goal_id in (select id from tree) and tasks.id in (
        select coalesce(survivor, task_id) from task_goals left join merges on merges.id = task_id
        where goal_id in (select id from tree))
      union
      select tasks.id, goal_id from serving join tasks on tasks.parent = serving.id where ${ownGoal} is null)
    select root, array_agg(serving.id) as ids from tree join serving on goal_id = tree.id group by root`,
  ),
};
