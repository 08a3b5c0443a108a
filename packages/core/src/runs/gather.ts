import type { Instant } from "@muster/schema";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import type { PendingQuery } from "postgres";
import type { Fragment, Pool, Sql } from "../legacy-sql.ts";
import { BYTES_IN_A_CHUNK, RECORDS_IN_A_CHUNK } from "./deliveries.ts";

/**
 * Those of four full runs. Past that, only alerts and edits get a run, and the rest wait in Postgres, where they are in
 * no alert's way. Runs are not what is counted, or the small ones of edits and alerts could keep the rest waiting.
 */
const BRANCHES_AT_ONCE = 16;

/** A delivery counts as at least this large, so that one sum bounds a branch in both bytes and number. */
const LEAST_SIZE = Math.ceil(BYTES_IN_A_CHUNK / RECORDS_IN_A_CHUNK);

/**
 * Makes a run of the deliveries and stale tasks that have none, alerts first. A lone one starts at once. Those that
 * arrive while a run is young are `deferred`, to share the next. Beside another, a run counts as young for longer.
 */
export function gatherRun(pool: Pool, now: Instant): PendingQuery<[{ deferred: boolean; crowded: boolean }]> {
  // With the run first, Postgres sees that its index has them in order.
  const runless = pool`
    from deliveries where run_id is null and alerting >= (select crowded from gathered) order by run_id, alerting desc, id`;
  const edits = pool`select from stale where run_id is null`;
  const run = pool`(select id from run)`;
  return pool`
    with gathered as (
      select coalesce(sum(chunks), 0) >= ${BRANCHES_AT_ONCE} as crowded, (max(coalesce(enqueued_at, now()))
        > now() - case when count(*) > 1 then interval '1 second' else interval '0.1 seconds' end) is true as young
      from runs where mode = 'gathered' and not bulk and status in ('queued', 'running')),
    taken as (
      select id, greatest(octet_length(bytes), ${LEAST_SIZE}) as size ${runless}
      limit (select case when young then 0 else ${SIGNALS_IN_A_RUN}::int end from gathered) for update skip locked),
    branches as (
      select min(id) as first from (select id, sum(size) over (order by id) - size as before from taken) sized
      group by before / ${LEAST_SIZE * RECORDS_IN_A_CHUNK}),
    run as (
      insert into runs (mode, bulk, chunks, created_at)
      select 'gathered', false, (select count(*) from branches), ${now} from gathered
      where not young and (exists (select from taken) or exists (${edits} for update skip locked))
      returning id),
    collected as (${collectEdits(pool, run)}),
    dealt as (
      update deliveries set run_id = ${run}, chunk = width_bucket(id, array(select first from branches order by 1)) - 1
      where id = any(array(select id from taken)))
    select crowded, young and (exists (${edits}) or (select id ${runless} limit 1) is not null) as deferred from gathered`;
}

/** Gives the run the stale tasks that have none. */
export function collectEdits(sql: Sql, run: number | Fragment): Fragment {
  return sql`
    update stale set run_id = ${run}
    where ${run}::int is not null and ctid = any(array(select ctid from stale where run_id is null for update skip locked))`;
}
