import { setTimeout as sleep } from "node:timers/promises";
import { expireApprovals } from "@muster/core/approvals/expiry";
import { expireLeases } from "@muster/core/claims/failure";
import { endMutes } from "@muster/core/fusion/unmute";
import { numberEvents } from "@muster/core/journal/journal";
import { pruneModelLogs } from "@muster/core/model/decisions";
import { pruneIdempotencyKeys } from "@muster/core/operations/idempotency";
import { dropFailedDrafts } from "@muster/core/research/reports";
import { workScoutTasks } from "@muster/core/research/researcher";
import { pruneHistory, resumeLostRuns } from "@muster/core/runs/recovery";
import { pruneReceipts } from "@muster/core/sources/inbox";
import { endFrozenBlockers } from "@muster/core/store/blockers";
import { type Context, systemContext } from "@muster/core/store/context";
import { analyzeGrownTables } from "@muster/core/store/statistics";
import type { Store } from "@muster/core/store/store";
import { followClock } from "@muster/core/tasks/clock";
import { announcePlans } from "@muster/core/webhooks/morning";
import { HOUR, MINUTE } from "@muster/schema";

const SWEEP_INTERVAL = 5000;

/** Each is safe to run in several workers at once. */
const sweeps: { runOnce: (context: Context) => Promise<unknown>; every: number }[] = [
  { runOnce: resumeLostRuns, every: SWEEP_INTERVAL },
  { runOnce: endFrozenBlockers, every: SWEEP_INTERVAL },
  { runOnce: followClock, every: SWEEP_INTERVAL },
  { runOnce: endMutes, every: SWEEP_INTERVAL },
  { runOnce: expireLeases, every: SWEEP_INTERVAL },
  { runOnce: numberEvents, every: SWEEP_INTERVAL },
  { runOnce: expireApprovals, every: SWEEP_INTERVAL },
  { runOnce: workScoutTasks, every: SWEEP_INTERVAL / 2 },
  { runOnce: analyzeGrownTables, every: 3 * SWEEP_INTERVAL },
  { runOnce: dropFailedDrafts, every: MINUTE },
  { runOnce: announcePlans, every: MINUTE },
  { runOnce: pruneHistory, every: HOUR },
  { runOnce: pruneReceipts, every: HOUR },
  { runOnce: pruneModelLogs, every: HOUR },
  { runOnce: pruneIdempotencyKeys, every: HOUR },
];

/** Plain timers, because a schedule kept in Redis would die with Redis. Resolves once stopped. */
export async function sweepUntil(store: Store, signal: AbortSignal): Promise<void> {
  await Promise.all(
    sweeps.map(async ({ runOnce, every }) => {
      while (!signal.aborted) {
        await runOnce(systemContext(store, "sweep")).then(
          () => store.dispatcher.nudge(),
          (err) => store.log.warn({ err, sweep: runOnce.name }, "a sweep failed"),
        );
        await sleep(every, undefined, { signal }).catch(() => {});
      }
    }),
  );
}
