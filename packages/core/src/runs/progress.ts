import { type Counts, type Instant, runKey, type StageName } from "@muster/schema";
import type { RunRow, StageRow } from "@muster/schema/tables/runs";
import { record } from "../journal/journal.ts";
import { type Fragment, json, lockShared, type Sql } from "../legacy-sql.ts";
import { type Context, transact } from "../runtime/context.ts";
import { ATTEMPTS, type StageJob } from "../runtime/tree.ts";
import { deliverInChunks, LONG_INPUT, type Part } from "./deliveries.ts";
import { collectEdits } from "./gather.ts";

export interface StageId {
  run: number;
  agent: StageName;
  chunk: number;
}

export interface Tally {
  counts?: Partial<Counts>;
  warnings?: string[];
  /** Whose input the warnings are about, and the sources of its signals. */
  about?: { owner: string | null; sources: string[] };
}

export const WARNINGS_KEPT = 50;

/** A run as a stage finds it, with the tasks that it must audit, score and plan. */
export type OpenRun = RunRow & { stale: number[] };

export function staleIn(sql: Sql, run: number): Fragment {
  return sql`array(select distinct unnest(task_ids) from stale where run_id = ${run} order by 1)`;
}

/** The run, unless this stage is done. */
export async function runIfStageOpen(
  { sql }: Pick<Context, "sql">,
  { run, agent, chunk }: StageId,
): Promise<OpenRun | undefined> {
  const [row] = await sql<OpenRun[]>`
    select *, ${staleIn(sql, run)} as stale from runs where id = ${run}
      and not exists (select from stages where run_id = ${run} and agent = ${agent} and chunk = ${chunk} and done)`;
  return row;
}

/** Makes a cancel wait for this transaction, and says whether one came before it. */
export async function holdUnlessCancelled({ sql }: Context, run: number): Promise<boolean> {
  const [, cancelled] = await Promise.all([
    lockShared(sql, "run", String(run)),
    sql`select from runs where id = ${run} and status = 'cancelled'`,
  ]);
  return !cancelled.length;
}

/** A part of a stage that commits by itself counts as no attempt. */
type Progress = Pick<StageRow, "done" | "attempts" | "ms">;

function insertTally(sql: Sql, { run, agent }: StageId, { counts, warnings = [], about }: Tally): Fragment {
  return sql`
    insert into tallies (run_id, agent, counts, warnings, owner, sources)
    select ${run}, ${agent}, ${json(sql, counts ?? {})}, ${json(sql, warnings.slice(0, WARNINGS_KEPT))},
      ${about?.owner ?? null}, ${about?.sources ?? null}::text[]
    where ${Boolean(counts ?? warnings.length)}`;
}

export async function saveTally({ sql }: Context, stage: StageId, tally: Tally): Promise<void> {
  await insertTally(sql, stage, tally);
}

/**
 * Says whether the stage was still open. If not, a twin has finished it, and the caller must roll back. A twin that gets
 * here later waits for this transaction.
 */
export async function saveProgress(
  { sql }: Context,
  stage: StageId,
  { done, attempts, ms }: Progress,
  tally: Tally = {},
): Promise<boolean> {
  const { run, agent, chunk } = stage;

  const marked = await sql`
    with tallied as (${insertTally(sql, stage, tally)}),
      running as (
        update runs set status = 'running', lost_trees = 0
        where id = ${run} and ${done} and (status = 'queued' or (status = 'running' and lost_trees > 0)))
    insert into stages (run_id, agent, chunk, done, attempts, ms) values (${run}, ${agent}, ${chunk}, ${done}, ${attempts}, ${ms})
    on conflict (run_id, agent, chunk) do update
      set done = excluded.done, attempts = stages.attempts + excluded.attempts, ms = excluded.ms where not stages.done`;
  return marked.count > 0;
}

export async function staleTasks({ sql }: Context, run: number): Promise<number[]> {
  const [{ stale }] = await sql<[Pick<OpenRun, "stale">]>`select ${staleIn(sql, run)} as stale`;
  return stale;
}

export async function broughtEvents({ sql }: Context, run: number): Promise<boolean> {
  return (await sql`select from signals where run_id = ${run} and kind = 'event' limit 1`).length > 0;
}

export async function completeRun(context: Context, run: number): Promise<void> {
  await Promise.all([
    context.sql`delete from stale where run_id = ${run}`.execute(),
    endRun(context, run, { status: "completed", failed_agent: null, error: null }),
  ]);
}

export async function endRun(
  context: Context,
  run: number,
  end: Pick<RunRow, "status" | "failed_agent" | "error">,
): Promise<void> {
  const { sql, runtime } = context;
  const [ended] = await sql<Pick<RunRow, "mode" | "requested_by">[]>`
    update runs set ${sql({ ...end, finished_at: runtime.now() })} where id = ${run} and status not in ('completed', 'cancelled')
    returning mode, requested_by`;
  if (!ended) return;
  if (end.status === "failed")
    await sql`update stale set run_id = null, movable = false where run_id = ${run} and movable`;
  const data = { run_id: runKey(run), ...(end.failed_agent && { failed_agent: end.failed_agent }) };
  const event =
    ended.mode === "research"
      ? { type: `research.${end.status}`, owner: ended.requested_by, data }
      : { type: `run.${end.status}`, data };
  await Promise.all([record(context, [event]), runtime.runEnded.notify(context.store)]);
}

/** Counts a failed attempt. With an `error`, it was the last, and the run fails. */
export function failAttempt(context: Context, stage: StageId, error?: string): Promise<void> {
  return transact(context, async (inTransaction) => {
    const wasOpen = await saveProgress(inTransaction, stage, { done: false, attempts: 1, ms: 0 });
    if (wasOpen && error)
      await endRun(inTransaction, stage.run, { status: "failed", failed_agent: stage.agent, error });
  });
}

/** So many interruptions use up an attempt. Outages cause one here and there, but not so many in one stage. */
const INTERRUPTIONS_IN_AN_ATTEMPT = 5;

/**
 * Counts a try that ended as if Postgres were away. If it really is, this fails too. Otherwise the stage's own work
 * may be the cause, and would go round for ever. Says whether the run has failed of it.
 */
export async function countInterruption(context: Context, stage: StageId, error: string): Promise<boolean> {
  const { run, agent, chunk } = stage;
  const [row] = await context.sql<Pick<StageRow, "interruptions">[]>`
    insert into stages (run_id, agent, chunk, done, attempts, ms, interruptions) values (${run}, ${agent}, ${chunk}, false, 0, 0, 1)
    on conflict (run_id, agent, chunk) do update set interruptions = stages.interruptions + 1 where not stages.done
    returning interruptions`;
  if (!row) return false;
  const attempts = row.interruptions / INTERRUPTIONS_IN_AN_ATTEMPT;
  const isLast = attempts >= ATTEMPTS;
  const cause = `It was interrupted ${row.interruptions} times, though Postgres answers. The last time: ${error}`;
  if (isLast || Number.isInteger(attempts)) await failAttempt(context, stage, isLast ? cause : undefined);
  return isLast;
}

const BULK_FROM = 50;

interface RunOptions {
  parts?: Iterable<Part> | AsyncIterable<Part>;
  full?: boolean;
  since?: Instant;
  shared?: boolean;
}

export async function insertRun(sql: Sql, run: Partial<RunRow>): Promise<number> {
  const [{ id }] = await sql<[{ id: number }]>`insert into runs ${sql(run)} returning id`;
  return id;
}

/** Stores a run with its deliveries, in a transaction. The dispatcher gives it a job tree after the commit. */
export async function startRun(
  context: Context,
  { parts = [], full, since, shared = false }: RunOptions,
): Promise<number> {
  const run: Partial<RunRow> = {
    mode: full ? "full" : "incremental",
    bulk: false,
    chunks: 1,
    requested_by: context.actor,
    since: since ?? null,
    created_at: context.now,
  };
  const id = await insertRun(context.sql, run);
  const { chunks, records, bytes } = await deliverInChunks(context, parts, { shared, run: id });
  const bulk = full || records >= BULK_FROM || bytes >= LONG_INPUT;
  await context.sql`update runs set ${context.sql({ chunks, bulk })} where id = ${id}`;
  // An import may wait behind many others, and an urgent capture is among the edits.
  if (!bulk) await collectEdits(context.sql, id);
  return id;
}

// Signals that one run has stored and another sees through.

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

/**
 * Stops a run where it is. Its new signals wait for a retry, or to be sent again. Another run sees through what cannot
 * wait: the tasks that it has touched, the plans that its events concern, and the signals that have replaced an earlier
 * version or that another run counts on. The caller holds the run's lock, so no slice of it is under way.
 */
export async function cancelRun(context: Context, run: RunRow): Promise<void> {
  const { sql } = context;
  // Another run may be finding them already known just now.
  await sql`select from signals where run_id = ${run.id} order by source, source_id for update`;
  const owed = await sql<{ id: number }[]>`
    select id from signals
    where run_id = ${run.id} and (kind = 'event' or ((revision > 1 or sent_twice) and ${isUntriaged(sql)}))`;
  // The edits that it had collected must not wait as an import does.
  await sql`update stale set run_id = null where run_id = ${run.id} and movable`;
  const touched = await sql`select from stale where run_id = ${run.id} limit 1`;
  if (owed.length || touched.length) {
    const next = await handOver(
      context,
      run,
      owed.map(({ id }) => id),
    );
    await sql`update stale set run_id = ${next} where run_id = ${run.id}`;
  }
  await endRun(context, run.id, { status: "cancelled", failed_agent: null, error: null });
}
