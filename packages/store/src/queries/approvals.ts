import type { ApprovalStatus } from "@muster/schema";
import { approvals, merges, tasks } from "@muster/schema/tables";
import { and, desc, eq, ne, type SQL, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import { anyOf, columnsOf, db, ifGiven, insertInto, selectFrom, updateBy } from "../builder.ts";
import type { Ids, Int, Maybe, Param, Text, Time } from "../params.ts";
import { column, command, row, rows, value, viewer } from "../statement.ts";

/** Its time is up, and it is not yet marked so. */
function isOverdue(now: Time): SQL {
  return sql`approvals.status in ('pending', 'approved') and consumed_at is null and expires_at <= ${now}`;
}

const statusAt = (now: Time) =>
  sql<ApprovalStatus>`case when ${isOverdue(now)} then 'expired' else approvals.status end`;
const currentTask = sql<number | null>`coalesce(survivor, task_id)`;

/** Approvals as they stand now. One has the owner of the task that it was asked on, or with that erased its requester. */
function current(now: Time, ...conditions: SQL[]) {
  return db
    .select({
      ...omit(columnsOf(approvals), ["payload"]),
      status: statusAt(now),
      task_id: currentTask,
      owner: sql<string | null>`case
        when task_id is null or tasks.id is not null then tasks.owner
        when merges.id is not null then parts -> 'task' ->> 'owner'
        else requester end`,
    })
    .from(approvals)
    .leftJoin(tasks, eq(tasks.id, approvals.task_id))
    .leftJoin(merges, eq(merges.id, approvals.task_id))
    .where(and(...conditions));
}

const isMarkedPending = eq(approvals.status, "pending");

export const member = {
  insert: insertInto(approvals, { returning: ["id"] }),
  update: updateBy(approvals, "id"),
  lock: command((id: Int) => sql`select from approvals where id = ${id} for update`),
  find: row((id: Int, now: Time) => current(now, eq(approvals.id, id))),
  payload: value((id: Int) => selectFrom(approvals, "payload").where(eq(approvals.id, id))),
  ownPending: row((hash: Text, kind: Text, task: Param<number | null>, now: Time) =>
    current(
      now,
      isMarkedPending,
      eq(approvals.requester, viewer),
      eq(approvals.payload_hash, hash),
      eq(approvals.kind, kind),
      sql`${currentTask} is not distinct from ${task}`,
    )
      .orderBy(approvals.id)
      .limit(1),
  ),
  othersPending: rows((now: Time, limit: Int) =>
    current(now, isMarkedPending, eq(statusAt(now), "pending"), ne(approvals.requester, viewer))
      .orderBy(desc(approvals.id))
      .limit(limit),
  ),
  list: rows((status: Maybe<ApprovalStatus>, task: Maybe<number>, before: Int, now: Time, limit: Int) =>
    current(
      now,
      sql`approvals.id < ${before}::bigint`,
      ifGiven(status, "text", eq(statusAt(now), status)),
      ifGiven(task, "int", eq(currentTask, task)),
    )
      .orderBy(desc(approvals.id))
      .limit(limit),
  ),
};

export const system = {
  expireOverdue: column((now: Time) =>
    db.update(approvals).set({ status: "expired" }).where(isOverdue(now)).returning({ id: approvals.id }),
  ),
  withIds: rows((ids: Ids, now: Time) => current(now, anyOf(approvals.id, ids)).orderBy(approvals.id)),
};
