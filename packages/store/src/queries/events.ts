import { events } from "@muster/schema/tables";
import { and, asc, desc, eq, gt, lte, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { columnsOf, db, ifGiven, insertInto } from "../builder.ts";
import type { Int, Maybe } from "../params.ts";
import { batch, one, rows } from "../statement.ts";
import { locking } from "./locks.ts";

/** Whether a type is among patterns such as `task.done`, `task.*` and `*`. */
export function ofTypes(type: SQLWrapper, patterns: SQLWrapper): SQL {
  return sql`array['*', split_part(${type}, '.', 1) || '.*', ${type}] && ${patterns}`;
}

const between = (order: SQL) =>
  rows((after: Int, head: Int, limit: Int, task: Maybe<number>, types: Maybe<string[]>) =>
    db
      .select({
        position: sql<number>`position`,
        ...columnsOf(events, "type", "at", "actor", "interface", "task_id", "data"),
      })
      .from(events)
      .where(
        and(
          gt(events.position, after),
          lte(events.position, head),
          ifGiven(task, "int", eq(events.task_id, task)),
          ifGiven(types, "text[]", ofTypes(events.type, types)),
        ),
      )
      .orderBy(order)
      .limit(limit),
  );

export const member = {
  insert: insertInto(events),
  firstBetween: between(asc(events.position)),
  lastBetween: between(desc(events.position)),
};

const lastPosition = sql`(select coalesce(max(position), 0) from events where position is not null)`;

/** Numbers the committed events. Nobody else can number any until the statements after these have run. */
const numbering = [
  locking("journal"),
  sql`
    update events set position = ${lastPosition} + waiting.place
    from (select ctid, row_number() over (order by id) as place from events where position is null) waiting
    where events.ctid = waiting.ctid and events.position is null`,
] as const;

const headWith = (tasks: SQL) =>
  sql<{ head: number; ids: number[] }>`select ${lastPosition} as head, array(${tasks} order by 1) as ids`;

export const system = {
  head: one(
    () => sql<{ head: number; waiting: boolean }>`
    select ${lastPosition} as head, exists (select from events where position is null) as waiting`,
  ),
  number: batch(() => [...numbering, sql<{ head: number }>`select ${lastPosition} as head`]),
  numberAndListTasks: batch(() => [...numbering, headWith(sql`select id from tasks`)]),
  // "Is true" keeps Postgres from reading the events of every task in their index's order.
  numberAndListTasksAfter: batch((position: Int) => [
    ...numbering,
    headWith(sql`select distinct task_id from events where position > ${position} and (task_id is not null) is true`),
  ]),
};
