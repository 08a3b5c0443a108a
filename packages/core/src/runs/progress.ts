import { type Counts, runKey, type StageName } from "@muster/schema";
import type { RunRow, StageRow } from "@muster/schema/tables/runs";
import { record } from "../journal/journal.ts";
import { type Fragment, json, lockShared, type Sql } from "../legacy-sql.ts";
import { type Context, transact } from "../runtime/context.ts";
import { ATTEMPTS } from "../runtime/tree.ts";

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
