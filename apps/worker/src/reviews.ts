import { setTimeout as sleep } from "node:timers/promises";
import { keepLeased } from "@muster/core/legacy-sql";
import { askFor } from "@muster/core/model/client";
import { endReview, leaseReview, type PendingReview, releaseReview } from "@muster/core/reviews/pending";
import { reviewRun } from "@muster/core/reviews/steps";
import { saveTally } from "@muster/core/runs/progress";
import { transact } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { ATTEMPTS } from "@muster/core/runtime/tree";
import { runKey } from "@muster/schema";
import { isOutage } from "@muster/store/faults";
import type { WorkerScope } from "./consumer.ts";

const REVIEWS_AT_ONCE = 4;
const PAUSE = 1000;
const GIVEN_UP = "The model's review kept failing, so the rules' answers stand. The worker's log has the cause.";

async function work({ runtime, similar }: WorkerScope, review: PendingReview, signal: AbortSignal): Promise<void> {
  const { pool } = runtime;
  const { run } = review;
  const context = systemContext(runtime, "run");
  const ask = askFor(context, { run: runKey(run), signal });
  const isHopeless = review.attempts > ATTEMPTS;
  try {
    using _ = keepLeased(pool, "reviews", pool`run_id = ${run}`);
    if (ask && !isHopeless) await reviewRun(runtime, review, ask, similar);
  } catch (error) {
    if (!signal.aborted && !isOutage(error)) throw error;
    return releaseReview(pool, run);
  }
  await transact(context, async (inTransaction) => {
    if (isHopeless) await saveTally(inTransaction, { run, agent: "plan", chunk: 0 }, { warnings: [GIVEN_UP] });
    await endReview(inTransaction, run);
  });
}

/**
 * Works through the reviews that wait in Postgres, apart from the queues, where a slow model would hold up the rules.
 * With no model it only ends those that were left from when there was one.
 */
export async function reviewUntil(scope: WorkerScope, signal: AbortSignal): Promise<void> {
  const { runtime } = scope;
  const underWay = new Set<Promise<void>>();
  const warn = (err: unknown): void => runtime.log.warn({ err }, "a review failed, and will be tried again");
  const startWaiting = async (): Promise<void> => {
    while (!signal.aborted && (underWay.size < REVIEWS_AT_ONCE || !runtime.settings.model)) {
      const review = await leaseReview(runtime.pool);
      if (!review) return;
      const job: Promise<void> = work(scope, review, signal)
        .catch(warn)
        .finally(() => underWay.delete(job));
      underWay.add(job);
    }
  };
  const isStopped = (): Promise<boolean> => startWaiting().then(() => signal.aborted);
  await startWaiting().catch(warn);
  while (runtime.settings.model && !signal.aborted) {
    await runtime.runEnded.until(isStopped, PAUSE, signal).catch((err) => sleep(PAUSE, warn(err)));
  }
  await Promise.all(underWay);
}
