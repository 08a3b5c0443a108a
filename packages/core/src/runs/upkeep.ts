import { after, DAY, runKey } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables/runs";
import { FROZEN_AFTER } from "@muster/store/connect";
import { type Context, transact } from "../runtime/context.ts";
import { jobIdOf, rootOf } from "../runtime/tree.ts";
import { endRun } from "./progress.ts";

const TREES_LOST_AT_MOST = 10;
const RUNS_KEPT = 10_000;
const PLANS_KEPT = 90 * DAY;

/** An unfinished run with no live job asks for a new tree, whose finished stages will skip. */
export async function resumeLostRuns(context: Context): Promise<void> {
  const { sql, runtime } = context;
  if (!runtime.dispatcher.isConnected) return;
  const runs = await sql<RunRow[]>`
    select * from runs where status in ('queued', 'running') and enqueued_at < now() - interval '3 seconds' order by id`;
  for (const run of runs) {
    const root = rootOf(run);
    const state = await runtime.dispatcher.queues[root].getJobState(jobIdOf(run, root));
    if (!["unknown", "failed", "completed"].includes(state)) continue;
    // A tree that Redis dropped or never took is no fault of the run's, however often that happens.
    const hasFailed = state === "failed";
    if (!hasFailed || run.lost_trees < TREES_LOST_AT_MOST) {
      // It may have ended since it was read.
      const lost = await sql`
        update runs set enqueued_at = null, lost_trees = lost_trees + ${Number(hasFailed)}
        where id = ${run.id} and generation = ${run.generation} and enqueued_at is not null and finished_at is null`;
      if (lost.count) runtime.log.warn({ run_id: runKey(run.id), state }, "a run has lost its jobs");
    } else {
      const error = `Its jobs were lost ${run.lost_trees} times in a row. Is a worker crashing?`;
      await transact(context, (inTransaction) =>
        endRun(inTransaction, run.id, { status: "failed", failed_agent: null, error }),
      );
    }
  }
}

export async function pruneHistory({ sql, now }: Context): Promise<void> {
  await sql`delete from runs where status = 'completed' and mode <> 'research' and id <= (select max(id) from runs) - ${RUNS_KEPT}`;
  await sql`delete from plans where date < ${after(now, -PLANS_KEPT)}`;
  await sql`delete from tokens where expires_at < ${now}`;
}

const INTERRUPTIONS_UNREMARKED = 2;

/** Runs that start one stage again and again, and have not yet used up their attempts. */
export async function restartingRuns({ sql }: Context): Promise<string[]> {
  const runs = await sql<{ id: number }[]>`
    select id from runs where status in ('queued', 'running') and mode <> 'research' and (lost_trees > 0 or exists (
      select from stages where run_id = runs.id and not done and interruptions > ${INTERRUPTIONS_UNREMARKED}))
    order by id limit 3`;
  return runs.map(
    ({ id }) => `Run ${runKey(id)} keeps starting again, and its signals wait. The worker's log has the cause.`,
  );
}

/**
 * Postgres ends an idle transaction by itself. But a process that froze in the middle of a statement, with half of it
 * sent or its rows unread, is not idle, and would keep its locks for as long as it stays frozen.
 */
export async function endFrozenBlockers({ sql }: Context): Promise<void> {
  await sql`
    with ours as materialized (
      select * from pg_stat_activity
      where datname = current_database() and usename = current_user and application_name = 'muster')
    select pg_terminate_backend(pid) from ours
    where state = 'active' and wait_event_type = 'Client'
      and state_change < now() - make_interval(secs => ${FROZEN_AFTER / 1000})
      and pid in (select unnest(pg_blocking_pids(pid)) from ours where wait_event_type = 'Lock')`;
}

/**
 * Autovacuum looks only once a minute, and until then an import would be planned as if its tables were still tiny.
 * This also drops the plans that connections have kept.
 */
export async function analyzeGrownTables({ sql }: Context): Promise<void> {
  const grown = await sql<{ name: string }[]>`
    select relname as name from pg_class
    where relnamespace = current_schema()::regnamespace and relkind = 'r' and pg_has_role(relowner, 'usage')
      and pg_relation_size(oid) / current_setting('block_size')::int > 8 * relpages + 16`;
  for (const { name } of grown) await sql`analyze (skip_locked) ${sql(name)}`;
}
