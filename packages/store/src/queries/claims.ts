import { events, tasks } from "@muster/schema/tables";
import { and, eq, lte, sql } from "drizzle-orm";
import { db, selectFrom } from "../builder.ts";
import type { Int, Texts, Time } from "../params.ts";
import { command, row, rows } from "../statement.ts";
import { LOCKS } from "./locks.ts";
import { bestReady, canStart } from "./queue.ts";

/** More than can be in the middle of a claim at once. */
const RIVALS_AT_MOST = 200;

export const member = {
  /**
   * Skips the tasks that a rival is claiming, by a lock that only claims take. `skip locked` on the row would also
   * skip each task that a run is scoring, and so hand out a worse one, or none.
   */
  reserveBestReady: row(
    (offers: Texts, now: Time) => sql<{ id: number }>`
    with ready as materialized (${bestReady(offers, now, RIVALS_AT_MOST)})
    select id from ready where pg_try_advisory_xact_lock(${LOCKS.claim}, id) limit 1`,
  ),
  lockIfReady: command(
    (id: Int, offers: Texts, now: Time) =>
      sql`select from tasks where id = ${id} and offered_to = any(${offers}) and ${canStart(now)} for update`,
  ),
};

export const system = {
  lockFirstExpired: row((now: Time) =>
    selectFrom(tasks)
      .where(lte(tasks.lease_until, now))
      .orderBy(tasks.lease_until)
      .limit(1)
      .for("update", { skipLocked: true }),
  ),
  failedAttempts: rows((task: Int) =>
    db
      .select({
        member: sql<string>`data ->> 'member'`,
        reason: sql<string>`coalesce(data ->> 'reason', '')`,
        at: events.at,
      })
      .from(events)
      .where(and(eq(events.task_id, task), eq(events.type, "task.failed")))
      .orderBy(events.id),
  ),
  personWhoCaptured: row(
    (signal: Int) => sql<{ name: string }>`
    select name from signals join members on name = added_by
    where id = ${signal} and members.kind = 'person' and fields -> 'capture' is not null`,
  ),
};
