// What the worker's sweeps do for runs and for the database.
import { after, DAY, runKey } from "@muster/schema";
import { type SystemContext, transact } from "../runtime/context.ts";
import { jobIdOf, rootOf } from "../runtime/dispatcher.ts";
import { endRun } from "./progress.ts";

const TREES_LOST_AT_MOST = 10;
const PLANS_KEPT = 90 * DAY;
const MODEL_LOGS_KEPT = 30 * DAY;
const IDEMPOTENCY_KEYS_KEPT = DAY;
/** Longer than any sender retries or lets a delivery be sent again. */
const RECEIPTS_KEPT = 7 * DAY;

export type Sweep = (context: SystemContext) => Promise<unknown>;

/** An unfinished run with no live job asks for a new tree, whose finished stages will skip. */
export async function resumeLostRuns(context: SystemContext): Promise<void> {
  const { store, runtime } = context;
  if (!runtime.dispatcher.isConnected) return;
  for (const run of await store.runs.enqueued()) {
    const root = rootOf(run);
    const state = await runtime.dispatcher.queues[root].getJobState(jobIdOf(run, root));
    if (!["unknown", "failed", "completed"].includes(state)) continue;
    // A tree that Redis dropped or never took is no fault of the run's, however often that happens.
    const hasFailed = state === "failed";
    if (hasFailed && run.lost_trees >= TREES_LOST_AT_MOST) {
      const error = `Its jobs were lost ${run.lost_trees} times in a row. Is a worker crashing?`;
      await transact(context, (inTransaction) => endRun(inTransaction, run.id, "failed", { error }));
    } else if (await store.runs.requeueIfUnchanged(run.id, run.generation, Number(hasFailed))) {
      runtime.log.warn({ run_id: runKey(run.id), state }, "a run has lost its jobs");
    }
  }
}

/** The sweeps that are one statement each. */
export const upkeep = {
  endFrozenBlockers: ({ store }) => store.upkeep.endFrozenBlockers(),
  analyzeGrownTables: ({ store }) => store.upkeep.analyzeGrownTables(),
  dropFailedDrafts: ({ store }) => store.reports.dropFailedDrafts(),
  pruneHistory: ({ store, now }) => store.upkeep.pruneHistory(now, after(now, -PLANS_KEPT)),
  pruneReceipts: ({ store, now }) => store.sources.pruneReceipts(after(now, -RECEIPTS_KEPT)),
  pruneModelLogs: ({ store, now }) => store.models.pruneLogs(after(now, -MODEL_LOGS_KEPT)),
  pruneIdempotencyKeys: ({ store, now }) => store.tokens.deleteKeysBefore(after(now, -IDEMPOTENCY_KEYS_KEPT)),
} satisfies Record<string, Sweep>;
