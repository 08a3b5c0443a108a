import type { GoalStatus } from "@muster/schema";
import { goals, taskGoals } from "@muster/schema/tables";
import type { GoalRow } from "@muster/schema/tables/goals";
import {
  and,
  column,
  db,
  eq,
  ifGiven,
  insertInto,
  type Param,
  row,
  rows,
  type SQL,
  sql,
  updateBy,
  upsertInto,
} from "../builder.ts";

/** The goal that was set on `tasks.id`, or else on a task that was merged into it and was as widely seen. */
const ownGoal = sql`(
  select goal_id from (
    select tasks.id, 0 as distance
    union all
    select id, case when merged_into = survivor then 1 else 2 end from merges where survivor = tasks.id
  ) named join task_goals on task_id = named.id
  where distance = 0 or (
    select parts is not null and parts -> 'task' ->> 'owner' is not distinct from tasks.owner from merges where id = named.id)
  order by distance, named.id limit 1)`;

/**
 * Defines `tree`, which pairs each root with itself and with each goal below it, and `serving`, the tasks whose goal,
 * their own or an ancestor's, is in that tree.
 */
function withServing(roots: Param<number[]>): SQL {
  return sql`
    with recursive tree as (
      select id as root, id from goals where id = any(${roots})
      union select root, goals.id from tree join goals on goals.parent = tree.id),
    serving as (
      select tasks.id, own.goal_id from tasks, lateral ${ownGoal} own
      where own.goal_id in (select id from tree) and tasks.id in (
        select coalesce(survivor, task_id) from task_goals left join merges on merges.id = task_id
        where goal_id in (select id from tree))
      union
      select tasks.id, goal_id from serving join tasks on tasks.parent = serving.id where ${ownGoal} is null)`;
}

export const member = {
  insert: insertInto(goals, { returning: ["id"] }),
  update: updateBy(goals, "id"),
  link: upsertInto(taskGoals, "task_id"),
  find: row((id: Param<number>) => db.select().from(goals).where(eq(goals.id, id))),
  children: rows((id: Param<number>) => db.select().from(goals).where(eq(goals.parent, id)).orderBy(goals.id)),
  list: rows((status: Param<GoalStatus | undefined>, after: Param<number>, limit: Param<number>) =>
    db
      .select()
      .from(goals)
      .where(and(sql`id > ${after}::bigint`, ifGiven(status, "text", eq(goals.status, status))))
      .orderBy(goals.id)
      .limit(limit),
  ),
  withAncestors: rows(
    (ids: Param<number[]>) => sql<GoalRow>`
    with recursive above as (
      select * from goals where id = any(${ids})
      union select goals.* from above join goals on goals.id = above.parent)
    select * from above`,
  ),
  /** Of each task that has one: its own goal, or else its nearest ancestor's. */
  ofTasks: rows(
    (ids: Param<number[]>) => sql<{ task: number; goal_id: number; direct: boolean }>`
    with recursive lineage as (
      select id as task, id, parent, ${ownGoal} as goal_id from tasks where id = any(${ids})
      union
      select task, tasks.id, tasks.parent, ${ownGoal} from lineage join tasks on tasks.id = lineage.parent
      where lineage.goal_id is null)
    select task, goal_id, id = task as direct from lineage where goal_id is not null`,
  ),
  /** The tasks that serve these goals, or one below them. */
  taskIds: column((roots: Param<number[]>) => sql<{ id: number }>`${withServing(roots)} select id from serving`),
  counts: rows(
    (roots: Param<number[]>) => sql<{ root: number; open: number; done: number }>`
    ${withServing(roots)}
    select root, count(*) filter (where closed_at is null) as open, count(*) filter (where status = 'done') as done
    from tree join serving on goal_id = tree.id join tasks on tasks.id = serving.id group by root`,
  ),
};

export const system = {};
