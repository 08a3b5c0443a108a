// Signals that one run has stored and another sees through.
import type { RunRow } from "@muster/schema/tables/runs";
import type { Fragment, Sql } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import type { StageJob } from "../runtime/tree.ts";
import { LONG_INPUT } from "./deliveries.ts";
import { insertRun } from "./start.ts";

/** Holds for the rows of `signals` whose run has not placed all that they hold. */
export function isUntriaged(sql: Sql): Fragment {
  return sql`(exists (select from extractions where run_id = signals.run_id and signal_id = signals.id)
    or not exists (select from stages where run_id = signals.run_id and agent = 'extract' and chunk = signals.chunk and done))`;
}

/** Starts a run that takes these of a run's signals on from Extract. It is nobody's, so nobody cancels it. */
export async function handOver({ sql, now }: Context, from: RunRow, signals: number[]): Promise<number> {
  const { mode, chunks, bulk, since } = from;
  const id = await insertRun(sql, {
    mode: mode === "full" ? "incremental" : mode,
    chunks,
    bulk,
    since,
    created_at: now,
  });
  await sql`
    with moved as (update signals set run_id = ${id} where id = any(${signals}::bigint[]))
    delete from extractions where run_id = ${from.id} and signal_id = any(${signals}::bigint[])`;
  return id;
}

/** A long transcript becomes an import, or the alerts that were gathered with it would wait for all its tasks. */
export async function handOverLongProse(context: Context, run: RunRow, chunk: number): Promise<void> {
  const long = await context.sql<{ id: number }[]>`
    select id from signals where run_id = ${run.id} and chunk = ${chunk} and octet_length(body) >= ${LONG_INPUT}
      and kind in ('meeting', 'note', 'email', 'message') and fields -> 'capture' is null`;
  const ids = long.map(({ id }) => id);
  if (ids.length) await handOver(context, { ...run, bulk: true }, ids);
}

/**
 * A signal that a branch finds already known may not have reached its task. If its run has stopped, the branch takes it
 * over, and otherwise that run must see it through. The caller has locked the signals. Returns how many it took.
 */
export async function takeOverUntriaged({ sql }: Context, { run, chunk }: StageJob, known: number[]): Promise<number> {
  if (!known.length) return 0;
  const taken = await sql`
    with untriaged as (
      select signals.id, run_id, status from signals join runs on runs.id = run_id
      where signals.id = any(${known}::bigint[]) and run_id <> ${run} and status <> 'completed' and ${isUntriaged(sql)}),
    stopped as (select id, run_id, status from untriaged where status in ('cancelled', 'failed')),
    awaited as (
      update signals set sent_twice = true
      where id = any(array(select id from untriaged where status in ('queued', 'running'))) and not sent_twice),
    outdated as (delete from extractions using stopped where extractions.run_id = stopped.run_id and signal_id = stopped.id)
    update signals set run_id = ${run}, chunk = ${chunk}, sent_twice = sent_twice or status = 'failed'
    from stopped where signals.id = stopped.id`;
  return taken.count;
}
