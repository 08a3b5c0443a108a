import { MusterError, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import type { Fragment, Sql } from "../legacy-sql.ts";
import { countsForTask, visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { renewLease } from "./lease.ts";

export function byRank(sql: Sql): Fragment {
  return sql`tasks.tier, -tasks.score, tasks.opened_at, tasks.id`;
}

/** An array, and no join, which a recursive query would answer by reading every link. */
export function prerequisitesOf(sql: Sql, task: Fragment): Fragment {
  return sql`array(select other from links where task = ${task} and kind = 'depends')`;
}

/** The ids of the open prerequisites of `tasks.id`. One that is still being created counts as open. */
export function openPrerequisites(sql: Sql): Fragment {
  return sql`array(
    select other from links where task = tasks.id and links.kind = 'depends'
      and (select closed_at from tasks prerequisite where prerequisite.id = other) is null order by other)`;
}

/** The ids of the open tasks that wait for `tasks.id`, and that all who see it may see. */
export function openDependents(sql: Sql): Fragment {
  return sql`array(
    select task from links where other = tasks.id and links.kind = 'depends'
      and (select closed_at is null and ${countsForTask(sql, "waiting")} from tasks waiting where waiting.id = task)
    order by task)`;
}

/** Whether someone has said that `tasks` and the task in `table` are not the same. */
export function keptApart(sql: Sql, table: string): Fragment {
  const other = sql`${sql(table)}.id`;
  return sql`exists (
    select from links where links.kind = 'apart' and (task, other) in ((tasks.id, ${other}), (${other}, tasks.id)))`;
}

/** The task that an id stands for now: its own, or the one that it was merged into. */
export function survivorOf(sql: Sql, id: number | Fragment): Fragment {
  return sql`coalesce((select survivor from merges merged where merged.id = ${id}), ${id})`;
}

export type FoundTask = TaskRow & { blocked_by: number[] };

/** The task with this id, or the one that it was merged into, if the actor may see it. Renews the actor's lease. */
export async function requireTask(context: Context, id: number): Promise<FoundTask> {
  const { sql } = context;
  const [task] = await sql<FoundTask[]>`
    select *, ${openPrerequisites(sql)} as blocked_by from tasks
    where id = ${survivorOf(sql, id)} and ${visible(context, "tasks")}`;
  if (!task) throw new MusterError("not_found", `There is no task ${taskKey(id)}.`);
  return { ...task, lease_until: await renewLease(context, task) };
}

/** As `requireTask`, and nobody else changes the task until the transaction ends. */
export async function lockTask(context: Context, id: number): Promise<FoundTask> {
  for (;;) {
    const found = await requireTask(context, id);
    await context.sql`select from tasks where id = ${found.id} for update`;
    // Read anew: while we waited for the lock, it may have changed or been merged away.
    const task = await requireTask(context, id);
    if (task.id === found.id) return task;
  }
}

export function openTaskIds({ sql }: Context): Promise<{ id: number }[]> {
  return sql<{ id: number }[]>`select id from tasks where closed_at is null order by id`;
}
