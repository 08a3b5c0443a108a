import type { Fragment, Sql } from "../legacy-sql.ts";

/**
 * The rows of `candidates` that stand for all of a task's: every one that is no repeat, and of each set of repeats the
 * one that began first and the two that were heard last. However many there are, it reads only those, and none that
 * belongs to a signal in `except`.
 */
export function withoutRepeats(sql: Sql, task: Fragment, except: number[] = []): Fragment {
  const repeats = sql`
    select * from candidates where task_id = ${task} and likeness = sets.likeness and signal_id <> all(${except}::bigint[])`;
  const nextSet = (condition: Fragment): Fragment =>
    sql`select min(likeness) as likeness from candidates where task_id = ${task} and ${condition}`;
  return sql`(
    with recursive sets as (
      ${nextSet(sql`true`)}
      union all select (${nextSet(sql`likeness > sets.likeness`)}) from sets where likeness is not null)
    select * from candidates where task_id = ${task} and likeness is null
    union all select ends.* from sets, lateral (
      select distinct on (signal_id, slot) * from (
        (${repeats} order by data ->> 'started', signal_id limit 1)
        union all (${repeats} order by data ->> 'at' desc, signal_id desc limit 2)) both_ends) ends
    where sets.likeness is not null)`;
}
