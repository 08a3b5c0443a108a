import { setTimeout as sleep } from "node:timers/promises";
import { askFor } from "@muster/core/model/client";
import { endReview, leaseReview, type PendingReview, releaseReview } from "@muster/core/reviews/pending";
import { reviewRun } from "@muster/core/reviews/steps";
import { saveTally } from "@muster/core/runs/progress";
import { ATTEMPTS } from "@muster/core/runs/tree";
import { systemContext, transact } from "@muster/core/store/context";
import { isOutage } from "@muster/core/store/faults";
import { keepLeased } from "@muster/core/store/lease";
import { runKey } from "@muster/schema";
import type { Workshop } from "./attempt.ts";

const REVIEWS_AT_ONCE = 4;
const PAUSE = 1000;
const GIVEN_UP = "The model's review kept failing, so the rules' answers stand. The worker's log has the cause.";

async function work({ store, similar }: Workshop, review: PendingReview, signal: AbortSignal): Promise<void> {
  const { pool } = store;
  const { run } = review;
  const context = systemContext(store, "run");
  const ask = askFor(context, { run: runKey(run), signal });
  const isHopeless = review.attempts > ATTEMPTS;
  try {
    using _ = keepLeased(pool, "reviews", pool`run_id = ${run}`);
    if (ask && !isHopeless) await reviewRun(store, review, ask, similar);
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
export async function reviewUntil(workshop: Workshop, signal: AbortSignal): Promise<void> {
  const { store } = workshop;
  const underWay = new Set<Promise<void>>();
  const warn = (err: unknown): void => store.log.warn({ err }, "a review failed, and will be tried again");
  const startWaiting = async (): Promise<void> => {
    while (!signal.aborted && (underWay.size < REVIEWS_AT_ONCE || !store.settings.model)) {
      const review = await leaseReview(store.pool);
      if (!review) return;
      const job: Promise<void> = work(workshop, review, signal)
        .catch(warn)
        .finally(() => underWay.delete(job));
      underWay.add(job);
    }
  };
  const isStopped = (): Promise<boolean> => startWaiting().then(() => signal.aborted);
  await startWaiting().catch(warn);
  while (store.settings.model && !signal.aborted) {
    await store.runEnded.until(isStopped, PAUSE, signal).catch((err) => sleep(PAUSE, warn(err)));
  }
  await Promise.all(underWay);
}
