import type { Instant } from "@muster/schema";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { uniqBy } from "es-toolkit";
import type { Fragment, Pool } from "../store/database.ts";
import { inChunks } from "./deliveries.ts";
import { collectEdits } from "./start.ts";

/**
 * Those of four full runs. Past that, only alerts and edits get a run, and the rest wait in Postgres, where they are in
 * no alert's way. Runs are not what is counted, or the small ones of edits and alerts could keep the rest waiting.
 */
const BRANCHES_AT_ONCE = 16;

export interface Runless {
  /** The last gathered run is young, so what has come since should share the next. */
  busy: boolean;
  deliveries: { id: number; size: number }[];
  edits: boolean;
}

/** What the next gathered run could take, alerts first. Beside another, a run counts as young for longer. */
export async function findRunless(pool: Pool): Promise<Runless> {
  // With the run first, Postgres sees that its index has them in order.
  const [runless] = await pool<[Runless]>`
      select busy, exists (select from stale where run_id is null) as edits, (
        select coalesce(json_agg(next order by id), '[]') from (
          select id, octet_length(bytes) as size from deliveries where run_id is null and alerting >= crowded
          order by run_id, alerting desc, id limit case when busy then 1 else ${SIGNALS_IN_A_RUN}::int end) next) as deliveries
      from (
        select coalesce(sum(chunks), 0) >= ${BRANCHES_AT_ONCE} as crowded, (max(coalesce(enqueued_at, now()))
          > now() - case when count(*) > 1 then interval '1 second' else interval '0.1 seconds' end) is true as busy
        from runs where mode = 'gathered' and status in ('queued', 'running')) gathered`;
  return runless;
}

/** Makes a run of these deliveries and of all edits, as far as no other process has taken them meanwhile. */
export function gatherRun(pool: Pool, { deliveries }: Runless, now: Instant): Fragment {
  const dealt = inChunks(deliveries.map((delivery) => ({ ...delivery, records: 1 })));
  const branchStarts = uniqBy(dealt, ({ chunk }) => chunk).map(({ id }) => id);
  const run = pool`(select id from run)`;
  // "Is true" keeps Postgres from looking for them in the index of the whole backlog.
  return pool`
    with taken as (
      select id from deliveries where id = any(${dealt.map(({ id }) => id)}::bigint[]) and (run_id is null) is true
      for update skip locked),
    run as (
      insert into runs (mode, bulk, chunks, created_at) select 'gathered', false, ${branchStarts.length}, ${now}
      where exists (select from taken) or exists (select from stale where run_id is null for update skip locked)
      returning id),
    edits as (${collectEdits(pool, run)})
    update deliveries set run_id = ${run}, chunk = width_bucket(id, ${branchStarts}::bigint[]) - 1
    where id = any(array(select id from taken))`;
}
