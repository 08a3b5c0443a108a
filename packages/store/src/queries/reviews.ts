import { type Candidate, type Instant, tiers } from "@muster/schema";
import { reviews, signals, stale, type TaskRow, tasks } from "@muster/schema/tables";
import { and, desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import { anyOf, db, selectFrom } from "../builder.ts";
import { leasing } from "../lease.ts";
import type { Ids, Int, Maybe, Text, Time } from "../params.ts";
import { column, command, one, rows } from "../statement.ts";
import { byRank } from "../task-sql.ts";
import { withoutRepeats } from "./candidates.ts";
import { staleIn } from "./runs.ts";

// The completed runs that a model has yet to review, and what each of its agents asks about.

const RUNS_GATHERED = 500;

const isLeased = (run: Int, lease: Text): SQL | undefined => and(eq(reviews.run_id, run), eq(reviews.lease, lease));

const isStaleUnder = (run: Int, lease: Text): SQL | undefined =>
  and(eq(stale.run_id, run), sql`exists (select from reviews where ${isLeased(run, lease)})`);

export const member = {
  /** Talk that trickles in waits until `gathered_by`, so that one call judges what several runs have brought. */
  request: command((run_id: Int, gathered_by: Time) =>
    db
      .insert(reviews)
      .values({
        run_id,
        task_ids: staleIn(run_id),
        retry_at: sql`(select ${gathered_by}::timestamptz from runs join signals on run_id = runs.id
          where runs.id = ${run_id} and mode = 'gathered' and kind in ('message', 'email') limit 1)`,
      })
      .onConflictDoNothing(),
  ),
};

export const system = {
  ...leasing(reviews, {
    key: reviews.run_id,
    until: reviews.lease_until,
    isDue: (now) => sql`(retry_at > ${now}) is not true`,
    // Those of imports wait for the others.
    order: sql`(select bulk from runs where id = run_id), run_id`,
  }),
  beginAttempt: one(
    (run: Int) => sql<{ attempts: number; since: Instant | null; imported: boolean; full: boolean }>`
    update reviews set attempts = attempts + 1 from runs where runs.id = run_id and run_id = ${run}
    returning attempts, since, mode <> 'gathered' as imported, mode = 'full' as full`,
  ),
  endStepIfLeased: command((run: Int, lease: Text, task_ids: Ids) => [
    db.delete(stale).where(isStaleUnder(run, lease)),
    db.update(reviews).set({ steps_done: sql`steps_done + 1`, task_ids, attempts: 1 }).where(isLeased(run, lease)),
  ]),
  /** Tasks that it changed and did not get to judge again go to the next run. */
  endIfLeased: command((run: Int, lease: Text) => [
    db.update(stale).set({ run_id: null }).where(isStaleUnder(run, lease)),
    db.delete(reviews).where(isLeased(run, lease)),
  ]),

  /** The gathered runs whose reviews have not begun. */
  gathering: column(
    () => sql<{ id: number }>`
    select id from reviews join runs on runs.id = run_id
    where mode = 'gathered' and reviews.attempts = 0 and steps_done = 0 order by id limit ${RUNS_GATHERED}`,
  ),
  openItemsOfRun: column((run: Int, limit: Int) =>
    selectFrom(signals, "id")
      .where(
        and(
          eq(signals.run_id, run),
          sql`kind in ('issue', 'pull_request', 'alert') and state not in ('done', 'dismissed')`,
        ),
      )
      .orderBy(desc(signals.id))
      .limit(limit),
  ),
  lockRevisions: rows((ids: Ids) =>
    selectFrom(signals, "id", "revision", "owner").where(anyOf(signals.id, ids)).orderBy(signals.id).for("update"),
  ),
  /** The first open tasks, the latest of any status, and those that these signals are in or that resemble theirs. */
  knownTasks: rows(
    (since: Time, signals: Ids, most: Int) => sql<
      Pick<TaskRow, "id" | "owner" | "overrides"> & { candidates: Candidate[] }
    >`
    with own as (select task_id from candidates where signal_id = any(${signals}::bigint[]) and task_id is not null)
    select id, owner, overrides, (select json_agg(data) from ${withoutRepeats(sql`tasks.id`)} held) as candidates
    from tasks where id = any(array(
      (select id from tasks where tier < ${tiers.closed} order by ${byRank} limit ${most})
      union (select id from tasks where heard_at >= ${since} order by heard_at desc limit ${most})
      union select task_id from own
      union select (items -> 0 ->> 'id')::int from similars where task_id in (select task_id from own)))`,
  ),

  /** Of these open tasks, the critical ones and any that reach `score`, in rank order. */
  urgentTasks: column((ids: Ids, score: Maybe<number>, limit: Int) =>
    selectFrom(tasks, "id")
      .where(and(anyOf(tasks.id, ids), isNull(tasks.closed_at), sql`(urgency = 'critical' or score >= ${score})`))
      .orderBy(byRank)
      .limit(limit),
  ),
};
