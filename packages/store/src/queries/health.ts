import type { Output } from "@muster/schema/operations/index";
import { rejects, reviews, runs, webhooks } from "@muster/schema/tables";
import { and, count, eq, ne, type SQL, sql, type Table } from "drizzle-orm";
import { db, selectFrom } from "../builder.ts";
import { FROZEN_AFTER } from "../connect.ts";
import type { Int, Time } from "../params.ts";
import { WORKER_PREFIX, type WorkerState, workerStates } from "../presence.ts";
import { exists, one, rows, value } from "../statement.ts";
import { waitingDeliveries } from "./deliveries.ts";
import { isUnfinished } from "./runs.ts";

// What the overview, the warnings and the metrics read.

/** Its `value`, and a label for each other field. */
export type Sample = { value: number } & Record<string, string | number>;

const secondsSince = (time: SQL, now: Time) =>
  sql`greatest(0, extract(epoch from ${now}::timestamptz - ${time}))::float8`;
const amongLatest = (runs: Int) => sql`run_id > (select max(id) from runs) - ${runs}`;
const states = sql.raw(workerStates.map((state) => `'${state}'`).join(", "));
const countOf = (table: Table) => () => db.select({ value: count() }).from(table);

export const member = {
  overview: one(
    () => sql<Output<"overview">>`
    select count(*) as open_tasks, round(avg((audit ->> 'score')::float8)) as mean_audit_score, (
      select json_build_object(
        'unfinished', count(*) filter (where ${isUnfinished}),
        'failed', count(*) filter (where status = 'failed'),
        'median_ms', percentile_disc(0.5) within group (order by extract(epoch from finished_at - created_at) * 1000))
      from (select * from runs where mode <> 'research' order by id desc limit 1000) recent) as runs
    from tasks left join audits on task_id = id where closed_at is null`,
  ),
  /** The state of the worker that does best, among those that are neither dead nor frozen. */
  bestWorkerState: value(
    () => sql<{ state: WorkerState | "absent" }>`
    select coalesce((
      select wanted from unnest(array[${states}]) with ordinality states (wanted, place)
      join pg_stat_activity on application_name = ${WORKER_PREFIX} || wanted
      where datname = current_database() and state_change > now() - make_interval(secs => ${FROZEN_AFTER / 1000})
      order by place limit 1), 'absent')`,
  ),
  firstFailedRuns: rows(() =>
    selectFrom(runs, "id", "failed_agent")
      .where(and(eq(runs.status, "failed"), ne(runs.mode, "research")))
      .orderBy(runs.id)
      .limit(3),
  ),
  rejectCount: value(countOf(rejects)),
};

export const system = {
  isTriageStalled: exists((now: Time) => {
    const late = sql`${now}::timestamptz - interval '1 minute'`;
    return sql`
      select where (select received_at from deliveries where run_id is null order by run_id, id limit 1) < ${late}
        or exists (
          select from runs where status = 'queued' and mode <> 'research' and created_at < ${late}
            and not (bulk and exists (select from runs ahead where bulk and finished_at > ${late})))`;
  }),
  waitingDeliveries: rows(() => sql<Sample>`select count(*) as value from ${waitingDeliveries}`),
  oldestWaitingSeconds: rows((now: Time) => {
    const oldest = sql`least(
      (select min(received_at) from ${waitingDeliveries}),
      (select min(created_at) from runs where mode <> 'research' and status in ('queued', 'running', 'failed')))`;
    return sql<Sample>`select ${secondsSince(oldest, now)} as value`;
  }),
  unfinishedRuns: rows(
    () => sql<Sample>`
    select status, count(id) as value from unnest(array['queued', 'running', 'failed']) as status
    left join (select id, status from runs where status <> 'completed' and mode <> 'research') runs using (status)
    group by 1 order by 1`,
  ),
  stageSeconds: rows(
    (runs: Int) => sql<Sample>`
    select agent, percentile, percentile_disc(percentile / 100.0) within group (order by ms) / 1000::float8 as value
    from stages, unnest(array[50, 95, 100]) as percentile where done and ${amongLatest(runs)} group by 1, 2 order by 1, 2`,
  ),
  stageFailures: rows(
    (runs: Int) => sql<Sample>`
    select agent, sum(attempts - done::int) as value from stages where ${amongLatest(runs)} group by 1 order by 1`,
  ),
  allRejects: rows(countOf(rejects)),
  waitingReviews: rows(countOf(reviews)),
  webhookLagSeconds: rows(
    (now: Time) => sql<Sample>`
    select name as webhook, ${secondsSince(sql`at`, now)} as value
    from webhooks left join events on events.position = webhooks.position + 1 order by 1`,
  ),
  webhookFailures: rows(() =>
    db.select({ webhook: webhooks.name, value: webhooks.failures }).from(webhooks).orderBy(webhooks.name),
  ),
};
