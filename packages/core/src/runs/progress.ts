import { type Counts, runKey, type StageName } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables/runs";
import { record } from "../journal/journal.ts";
import { type Context, transact } from "../store/context.ts";
import { json } from "../store/database.ts";

export interface StageId {
  run: number;
  agent: StageName;
  chunk: number;
}

export interface Tally {
  counts?: Partial<Counts>;
  warnings?: string[];
}

const WARNINGS_KEPT = 50;

/** The run, unless this stage is done. */
export async function runIfStageOpen({ sql }: Context, { run, agent, chunk }: StageId): Promise<RunRow | undefined> {
  const [row] = await sql<RunRow[]>`
    select * from runs where id = ${run}
      and not exists (select from stages where run_id = ${run} and agent = ${agent} and chunk = ${chunk} and done)`;
  return row;
}

async function countAttempt({ sql }: Context, { run, agent, chunk }: StageId, done: boolean): Promise<boolean> {
  const marked = await sql`
    insert into stages ${sql({ run_id: run, agent, chunk, done, attempts: 1, ms: 0 })}
    on conflict (run_id, agent, chunk) do update set done = excluded.done, attempts = stages.attempts + 1
    where not stages.done`;
  return marked.count > 0;
}

/** Marks the stage done, and says whether it was open. A twin waits here for this transaction, and then finds it done. */
export function markDoneIfOpen(context: Context, stage: StageId): Promise<boolean> {
  return countAttempt(context, stage, true);
}

/** Says whether the stage is open, and keeps a twin from finishing it before this transaction ends. */
export async function holdIfOpen({ sql }: Context, { run, agent, chunk }: StageId): Promise<boolean> {
  const held = await sql`
    insert into stages ${sql({ run_id: run, agent, chunk, done: false, attempts: 0, ms: 0 })}
    on conflict (run_id, agent, chunk) do update set ms = stages.ms where not stages.done`;
  return held.count > 0;
}

export async function saveTally(
  { sql }: Context,
  { run, agent }: StageId,
  { counts, warnings = [] }: Tally,
): Promise<void> {
  if (!counts && !warnings.length) return;
  await sql`
    insert into tallies (run_id, agent, counts, warnings)
    values (${run}, ${agent}, ${json(sql, counts ?? {})}, ${json(sql, warnings.slice(0, WARNINGS_KEPT))})`;
}

export async function saveStageTime({ sql }: Context, { run, agent, chunk }: StageId, ms: number): Promise<void> {
  await Promise.all([
    sql`update stages set ms = ${Math.round(ms)} where run_id = ${run} and agent = ${agent} and chunk = ${chunk}`,
    // A stage that was under way when its run was cancelled has taken signals in, and the run must see them through.
    sql`
      update runs set status = 'running', lost_trees = 0, finished_at = null
      where id = ${run} and (status in ('queued', 'cancelled') or (status = 'running' and lost_trees > 0))`,
  ]);
}

/** The tasks that this run must audit, score and plan. */
export async function staleTasks({ sql }: Context, run: number): Promise<number[]> {
  const rows = await sql<
    { id: number }[]
  >`select distinct unnest(task_ids) as id from stale where run_id = ${run} order by 1`;
  return rows.map(({ id }) => id);
}

export async function broughtEvents({ sql }: Context, run: number): Promise<boolean> {
  return (await sql`select from signals where run_id = ${run} and kind = 'event' limit 1`).length > 0;
}

export async function completeRun(context: Context, run: number): Promise<void> {
  await context.sql`delete from stale where run_id = ${run}`;
  await endRun(context, run, { status: "completed", failed_agent: null, error: null });
}

export async function endRun(
  context: Context,
  run: number,
  end: Pick<RunRow, "status" | "failed_agent" | "error">,
): Promise<void> {
  const { sql, store } = context;
  const [ended] = await sql<Pick<RunRow, "mode" | "requested_by">[]>`
    update runs set ${sql({ ...end, finished_at: store.now() })} where id = ${run} and status <> 'completed'
    returning mode, requested_by`;
  if (!ended) return;
  if (end.status === "failed")
    await sql`update stale set run_id = null, movable = false where run_id = ${run} and movable`;
  const data = { run_id: runKey(run), ...(end.failed_agent && { failed_agent: end.failed_agent }) };
  const event =
    ended.mode === "research"
      ? { type: `research.${end.status}`, owner: ended.requested_by, data }
      : { type: `run.${end.status}`, data };
  await Promise.all([record(context, [event]), store.runEnded.ring(sql)]);
}

/** Counts a failed attempt. With an `error`, it was the last, and the run fails. */
export function failAttempt(context: Context, stage: StageId, error?: string): Promise<void> {
  return transact(context, async (inTransaction) => {
    const wasOpen = await countAttempt(inTransaction, stage, false);
    if (wasOpen && error)
      await endRun(inTransaction, stage.run, { status: "failed", failed_agent: stage.agent, error });
  });
}
