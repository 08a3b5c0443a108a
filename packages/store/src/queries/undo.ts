import { type UndoEntry, undoLog } from "@muster/schema/tables";
import { and, desc, eq, gt, gte, ne, or, type SQL, sql } from "drizzle-orm";
import { anyOf, db, ifGiven, selectFrom } from "../builder.ts";
import type { Ids, Int, Maybe, Param, Text, Time } from "../params.ts";
import { command, row, rows } from "../statement.ts";

const thisStep = sql`pg_current_xact_id()::text::bigint`;

const entriesOf = (actor: SQL, condition: SQL) =>
  selectFrom(undoLog)
    .where(and(eq(undoLog.actor, actor), condition))
    .orderBy(desc(undoLog.id));

export const member = {
  insert: command(
    (actor: Text, at: Time, task: Int, entries: Param<UndoEntry[]>) => sql`
    insert into deeds (actor, at, step, task_id, deed)
    select ${actor}, ${at}, ${thisStep}, ${task}, json_array_elements(${entries}::json)`,
  ),
  lastStep: rows((actor: Text) =>
    entriesOf(
      actor,
      sql`(at, step) = (select at, step from deeds where actor = ${actor} order by at desc, id desc limit 1)`,
    ),
  ),
  since: rows((actor: Text, from: Time) => entriesOf(actor, gte(undoLog.at, from))),
  laterByAnother: row((id: Int, task: Int, actor: Text, field: Maybe<string>) => {
    const isOfField = ifGiven(field, "text", sql`${undoLog.deed} ->> 'field' = ${field}`);
    return selectFrom(undoLog, "actor")
      .where(and(eq(undoLog.task_id, task), gt(undoLog.id, id), ne(undoLog.actor, actor), isOfField))
      .limit(1);
  }),
  /** Also what this transaction has entered. */
  deleteWithThisStep: command((ids: Ids, actor: Text, at: Time) =>
    db
      .delete(undoLog)
      .where(or(anyOf(undoLog.id, ids), and(eq(undoLog.actor, actor), eq(undoLog.at, at), eq(undoLog.step, thisStep)))),
  ),
  deleteOfTasks: command((ids: Ids) => db.delete(undoLog).where(anyOf(undoLog.task_id, ids))),
};

export const system = {};
