// The life of a run: its start, its stages' marks, and its end.
import { type Counts, type Instant, runKey, type StageName } from "@muster/schema";
import type { RunRow, StageRow, TallyRow } from "@muster/schema/tables";
import { record } from "../journal/journal.ts";
import { type Context, type SystemContext, transact } from "../runtime/context.ts";
import { ATTEMPTS } from "../runtime/dispatcher.ts";
import { asSystem } from "../runtime/system.ts";
import { type DeliveryOptions, deliverInChunks, LONG_INPUT, type Part } from "./deliveries.ts";

const BULK_FROM = 50;
export const WARNINGS_KEPT = 50;
/** So many interruptions use up an attempt. Outages cause one here and there, but not so many in one stage. */
const INTERRUPTIONS_IN_AN_ATTEMPT = 5;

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

export async function insertRun({ store, now }: Context, run: Pick<RunRow, "mode"> & Partial<RunRow>): Promise<number> {
  const [inserted] = await store.runs.insert([{ chunks: 1, bulk: false, created_at: now, ...run }]);
  return inserted?.id as number;
}

interface RunOptions extends Omit<DeliveryOptions, "run"> {
  parts?: Iterable<Part> | AsyncIterable<Part>;
  full?: boolean;
  since?: Instant;
}

/** Stores a run with its deliveries, in a transaction. The dispatcher gives it a job tree after the commit. */
export async function startRun(context: Context, { parts = [], full, since, ...to }: RunOptions): Promise<number> {
  const { store, actor } = context;
  const id = await insertRun(context, { mode: full ? "full" : "incremental", requested_by: actor, since });
  const { chunks, records, bytes } = await deliverInChunks(context, parts, { ...to, run: id });
  const bulk = full || records >= BULK_FROM || bytes >= LONG_INPUT;
  await store.runs.setSize(id, chunks, bulk);
  // An import may wait behind many others, and an urgent capture is among the edits.
  if (!bulk) await store.runs.collectEdits(id);
  return id;
}

function tallyRows({ run, agent }: StageId, tallies: Tally[]): TallyRow[] {
  return tallies
    .filter(({ counts, warnings }) => counts ?? warnings?.length)
    .map(({ counts = {}, warnings = [], about = { owner: null, sources: null } }) => ({
      ...{ run_id: run, agent, counts, warnings: warnings.slice(0, WARNINGS_KEPT) },
      ...about,
    }));
}

export async function saveTally({ store }: Context, stage: StageId, ...tallies: Tally[]): Promise<void> {
  await store.runs.insertTallies(tallyRows(stage, tallies));
}

/**
 * Says whether the stage was still open. If not, a twin has finished it, and the caller must roll back. A part of a
 * stage that commits by itself counts as no attempt.
 */
export async function saveProgress(
  { store }: SystemContext,
  stage: StageId,
  { done, attempts, ms }: Pick<StageRow, "done" | "attempts" | "ms">,
  tally: Tally = {},
): Promise<boolean> {
  const { run, agent, chunk } = stage;
  return (await store.runs.markStageIfOpen(run, agent, chunk, done, attempts, ms, tallyRows(stage, [tally]))) > 0;
}

/** Counts a failed attempt. With an `error`, it was the last, and the run fails. */
export function failAttempt(context: SystemContext, stage: StageId, error?: string): Promise<void> {
  return transact(context, async (inTransaction) => {
    const wasOpen = await saveProgress(inTransaction, stage, { done: false, attempts: 1, ms: 0 });
    if (wasOpen && error) await endRun(inTransaction, stage.run, "failed", { agent: stage.agent, error });
  });
}

/**
 * Counts a try that ended as if Postgres were away. If it really is, this fails too. Otherwise the stage's own work
 * may be the cause, and would repeat for ever. Says whether the run has failed of it.
 */
export async function countInterruption(context: SystemContext, stage: StageId, error: string): Promise<boolean> {
  const counted = await context.store.runs.countInterruptionIfOpen(stage.run, stage.agent, stage.chunk);
  if (!counted) return false;
  const attempts = counted.interruptions / INTERRUPTIONS_IN_AN_ATTEMPT;
  const isLast = attempts >= ATTEMPTS;
  const cause = `It was interrupted ${counted.interruptions} times, though Postgres answers. The last time: ${error}`;
  if (isLast || Number.isInteger(attempts)) await failAttempt(context, stage, isLast ? cause : undefined);
  return isLast;
}

export async function endRun(
  context: SystemContext,
  run: number,
  status: "completed" | "failed" | "cancelled",
  { agent, error }: { agent?: StageName; error?: string } = {},
): Promise<void> {
  const { store, runtime } = context;
  const ended = await store.runs.endIfOpen(run, status, runtime.now(), agent, error);
  if (!ended) return;
  const data = { run_id: runKey(run), ...(agent && { failed_agent: agent }) };
  const event =
    ended.mode === "research"
      ? { type: `research.${status}`, owner: ended.requested_by, data }
      : { type: `run.${status}`, data };
  await Promise.all([
    status === "completed" && store.runs.clearStale(run),
    status === "failed" && store.runs.releaseEdits(run, false),
    record(context, [event]),
    runtime.runEnded.notify(store),
  ]);
}

/** Starts a run that takes these of a run's signals on from Extract. It is nobody's, so nobody cancels it. */
async function handOver(context: SystemContext, from: RunRow, signals: number[]): Promise<number> {
  const { mode, chunks, bulk, since } = from;
  const id = await insertRun(context, { mode: mode === "full" ? "incremental" : mode, chunks, bulk, since });
  await context.store.runs.moveSignals(from.id, id, signals);
  return id;
}

/** The judge takes about a second over this many characters. */
export const LONG_PROSE = 50_000;

/** A long transcript becomes an import, or the alerts that were gathered with it would wait for all its tasks. */
export async function handOverLongProse(context: SystemContext, run: RunRow, chunk: number): Promise<void> {
  const ids = await context.store.runs.longProse(run.id, chunk, LONG_PROSE);
  if (ids.length) await handOver(context, { ...run, bulk: true }, ids);
}

/**
 * Stops a run where it is. Its new signals wait for a retry, or to be sent again. Another run finishes what cannot
 * wait: the tasks that it has touched, and some of its signals. The caller holds the run's lock, so no slice of it is
 * under way.
 */
export async function cancelRun(member: Context, run: RunRow): Promise<void> {
  const context = asSystem(member);
  const { runs } = context.store;
  // Another run may be finding them already known just now.
  await runs.lockSignals(run.id);
  const signals = await runs.signalsThatCannotWait(run.id);
  // The edits that it had collected must not wait as an import does.
  await runs.releaseEdits(run.id, true);
  if (signals.length || (await runs.staleTasks(run.id)).length)
    await runs.moveStale(run.id, await handOver(context, run, signals));
  await endRun(context, run.id, "cancelled");
}
