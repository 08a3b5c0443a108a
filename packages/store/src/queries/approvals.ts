import type { ApprovalStatus, Instant } from "@muster/schema";
import { approvals, merges, tasks } from "@muster/schema/tables";
import { and, desc, eq, ne, type SQL, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import { anyOf, columnsOf, db, ifGiven, insertInto, updateBy } from "../builder.ts";
import { column, command, type Param, row, rows, value, viewer } from "../statement.ts";

type Now = Param<Instant>;
type Maybe<Value> = Param<Value | undefined>;

/** Its time is up, and it is not yet marked so. */
function isOverdue(now: Now): SQL {
  return sql`approvals.status in ('pending', 'approved') and consumed_at is null and expires_at <= ${now}`;
}

const statusAt = (now: Now) =>
  sql<ApprovalStatus>`case when ${isOverdue(now)} then 'expired' else approvals.status end`;
const currentTask = sql<number | null>`coalesce(survivor, task_id)`;

/** Approvals as they stand now. One has the owner of the task that it was asked on, or with that erased its requester. */
function current(now: Now, ...conditions: SQL[]) {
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
  lock: command((id: Param<number>) => sql`select from approvals where id = ${id} for update`),
  find: row((id: Param<number>, now: Now) => current(now, eq(approvals.id, id))),
  payload: value((id: Param<number>) =>
    db.select({ payload: approvals.payload }).from(approvals).where(eq(approvals.id, id)),
  ),
  ownPending: row((hash: Param<string>, kind: Param<string>, task: Param<number | null>, now: Now) =>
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
  othersPending: rows((now: Now, limit: Param<number>) =>
    current(now, isMarkedPending, eq(statusAt(now), "pending"), ne(approvals.requester, viewer))
      .orderBy(desc(approvals.id))
      .limit(limit),
  ),
  list: rows(
    (status: Maybe<ApprovalStatus>, task: Maybe<number>, before: Param<number>, now: Now, limit: Param<number>) =>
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
  expireOverdue: column((now: Now) =>
    db.update(approvals).set({ status: "expired" }).where(isOverdue(now)).returning({ id: approvals.id }),
  ),
  withIds: rows((ids: Param<number[]>, now: Now) => current(now, anyOf(approvals.id, ids)).orderBy(approvals.id)),
};
