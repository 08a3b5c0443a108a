import type { Candidate, Instant } from "@muster/schema";
import { candidates, reviews, type SignalRow, signals, stale, tasks } from "@muster/schema/tables";
import { and, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, selectFrom } from "../builder.ts";
import { leasing } from "../lease.ts";
import type { Ids, Int, Maybe, Param, Text } from "../params.ts";
import { column, command, one, rows } from "../statement.ts";
import { byRank } from "../task-sql.ts";
import { staleIn } from "./runs.ts";

// The completed runs that a model has yet to review, and what each of its agents asks about.

const isLeased = (run: Int, lease: Text): SQL | undefined => and(eq(reviews.run_id, run), eq(reviews.lease, lease));

const isStaleUnder = (run: Int, lease: Text): SQL | undefined =>
  and(eq(stale.run_id, run), sql`exists (select from reviews where ${isLeased(run, lease)})`);

export const member = {
  request: command((run_id: Int) =>
    db
      .insert(reviews)
      .values({ run_id, task_ids: staleIn(run_id) })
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
    (run: Int) => sql<{ attempts: number; since: Instant | null; imported: boolean }>`
    update reviews set attempts = attempts + 1 from runs where runs.id = run_id and run_id = ${run}
    returning attempts, since, mode <> 'gathered' as imported`,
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

  proseSignals: column((run: Int) =>
    selectFrom(signals, "id").where(and(eq(signals.run_id, run), sql`kind in ('email', 'meeting', 'message')`)),
  ),
  lockSignals: command((ids: Ids) =>
    selectFrom(signals, "id").where(anyOf(signals.id, ids)).orderBy(signals.id).for("update"),
  ),
  saveMentions: command((id: Int, mentions: Param<SignalRow["mentions"]>) =>
    db.update(signals).set({ mentions }).where(eq(signals.id, id)),
  ),
  tasksOfSignal: column((id: Int) =>
    db
      .selectDistinct({ id: sql<number>`task_id` })
      .from(candidates)
      .where(and(eq(candidates.signal_id, id), isNotNull(candidates.task_id))),
  ),

  /** Possible duplicates, and each task with its closest if that is close at all. The earlier task comes first. */
  closePairs: column(
    (ids: Ids, limit: Int) => sql<{ ids: [number, number] }>`
    select array[least(task_id, id), greatest(task_id, id)] as ids
    from similars, rows from (json_to_recordset(items) as (id int, score float8, likely boolean))
      with ordinality item (id, score, likely, place)
    where task_id = any(${ids}) and (likely or (place = 1 and score >= 0.12))
    order by score desc, task_id, id limit ${limit}`,
  ),
  tasksWithCandidates: rows((ids: Ids) =>
    db
      .select({
        ...columnsOf(tasks),
        candidates: sql<Candidate[]>`(select json_agg(data) from candidates where task_id = tasks.id)`,
        linked: sql<
          number[]
        >`array(select task + other - tasks.id from links where task = tasks.id or other = tasks.id)`,
      })
      .from(tasks)
      .where(anyOf(tasks.id, ids)),
  ),
  /** Of these open tasks, the critical ones and any that reach `score`, in rank order. */
  urgentTasks: column((ids: Ids, score: Maybe<number>, limit: Int) =>
    selectFrom(tasks, "id")
      .where(and(anyOf(tasks.id, ids), isNull(tasks.closed_at), sql`(urgency = 'critical' or score >= ${score})`))
      .orderBy(byRank)
      .limit(limit),
  ),
};
