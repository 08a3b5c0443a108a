import { setTimeout as sleep } from "node:timers/promises";
import { expireApprovals } from "@muster/core/approvals/approvals";
import { expireLeases } from "@muster/core/claims/failure";
import { endMutes } from "@muster/core/fusion/fuse";
import { restemCandidates } from "@muster/core/fusion/restem";
import { numberEvents } from "@muster/core/journal/journal";
import { workScoutTasks } from "@muster/core/research/researcher";
import { resumeLostRuns, type Sweep, upkeep } from "@muster/core/runs/upkeep";
import type { Runtime } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { followClock } from "@muster/core/tasks/update";
import { announcePlans } from "@muster/core/webhooks/morning";
import { HOUR, MINUTE } from "@muster/schema";

const SWEEP_INTERVAL = 5000;

/** Each is safe to run in several workers at once. */
const sweeps: { runOnce: Sweep; every: number }[] = [
  { runOnce: resumeLostRuns, every: SWEEP_INTERVAL },
  { runOnce: upkeep.endFrozenBlockers, every: SWEEP_INTERVAL },
  { runOnce: followClock, every: SWEEP_INTERVAL },
  { runOnce: endMutes, every: SWEEP_INTERVAL },
  { runOnce: restemCandidates, every: SWEEP_INTERVAL },
  { runOnce: expireLeases, every: SWEEP_INTERVAL },
  { runOnce: numberEvents, every: SWEEP_INTERVAL },
  { runOnce: expireApprovals, every: SWEEP_INTERVAL },
  { runOnce: workScoutTasks, every: SWEEP_INTERVAL / 2 },
  { runOnce: upkeep.analyzeGrownTables, every: 3 * SWEEP_INTERVAL },
  { runOnce: upkeep.dropFailedDrafts, every: MINUTE },
  { runOnce: announcePlans, every: MINUTE },
  { runOnce: upkeep.pruneHistory, every: HOUR },
  { runOnce: upkeep.pruneReceipts, every: HOUR },
  { runOnce: upkeep.pruneModelLogs, every: HOUR },
  { runOnce: upkeep.pruneIdempotencyKeys, every: HOUR },
];

/** Plain timers, because a schedule kept in Redis would die with Redis. Resolves once stopped. */
export async function sweepUntil(runtime: Runtime, signal: AbortSignal): Promise<void> {
  await Promise.all(
    sweeps.map(async ({ runOnce, every }) => {
      while (!signal.aborted) {
        await runOnce(systemContext(runtime, "sweep")).then(
          () => runtime.dispatcher.nudge(),
          (err) => runtime.log.warn({ err, sweep: runOnce.name }, "a sweep failed"),
        );
        await sleep(every, undefined, { signal }).catch(() => {});
      }
    }),
  );
}
