import { tasks } from "@muster/schema/tables";
import { type SQL, type SQLWrapper, sql } from "drizzle-orm";

// Parts of queries that several topics share. Those that name `tasks` are about the row of an outer query.

export const byRank = sql`${tasks.tier}, -${tasks.score}, ${tasks.opened_at}, ${tasks.id}`;

/** Whether a row of `table` may shape the task: only if all who see that task may see the row. */
export function countsForTask(table: string): SQL {
  return sql.raw(`(${table}.owner is null or ${table}.owner = tasks.owner)`);
}

/** An array, and no join, which a recursive query would answer by reading every link. */
export function prerequisitesOf(task: SQLWrapper): SQL<number[]> {
  return sql`array(select other from links where task = ${task} and kind = 'depends')`;
}

/** One that is still being created counts as open. */
export const openPrerequisites = sql<number[]>`array(
  select other from links where task = tasks.id and links.kind = 'depends'
    and (select closed_at from tasks prerequisite where prerequisite.id = other) is null order by other)`;

/** Whether someone has said that the task and this other one are not the same. */
export function keptApart(other: SQLWrapper): SQL<boolean> {
  return sql`exists (
    select from links where links.kind = 'apart' and (task, other) in ((tasks.id, ${other}), (${other}, tasks.id)))`;
}

/** The task that an id stands for now: its own, or the one that it was merged into. */
export function survivorOf(id: SQLWrapper): SQL<number> {
  return sql`coalesce((select survivor from merges merged where merged.id = ${id}), ${id})`;
}
