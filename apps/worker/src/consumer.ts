import { countInterruption, failAttempt, runIfStageOpen, type StageId } from "@muster/core/runs/progress";
import { systemContext } from "@muster/core/runtime/system";
import { ATTEMPTS, type StageJob } from "@muster/core/runtime/tree";
import { hasEnded, MINUTE, messageOf, runKey, type StageName } from "@muster/schema";
import { FROZEN_AFTER } from "@muster/store/connect";
import { isDeadlock, isOutage, isShortage } from "@muster/store/faults";
import { DelayedError, type Job, UnrecoverableError, Worker } from "bullmq";
import { withTimeout } from "es-toolkit";
import type { Redis } from "ioredis";
import { Attempt, type Stage, type WorkerScope } from "./attempt.ts";

const TIME_LIMIT = 15 * MINUTE;
const OUTAGE_PAUSE = 1000;
/** The cause may quote private input, and Redis keeps a job's error for admins to see. */
const FAILED = "The stage failed. The worker's log has the cause.";

/** Consumes one agent's queue. */
export function consume(agent: StageName, stage: Stage, scope: WorkerScope, connection: Redis): Worker<StageJob> {
  const { runtime, stopping } = scope;

  async function attemptStage(id: StageId): Promise<void> {
    const run = await runIfStageOpen({ sql: runtime.keyed }, id);
    if (!run) return;
    // Were this job to pass, a retry of the run could let its parent go on without this stage's work.
    if (hasEnded(run.status)) throw new UnrecoverableError(`The run is ${run.status}.`);
    await withTimeout(() => stage(new Attempt(scope, run, id), scope), TIME_LIMIT);
  }

  async function process(job: Job<StageJob>, token?: string): Promise<void> {
    const id = { ...job.data, agent };
    const log = runtime.log.child({ run_id: runKey(id.run), agent, chunk: id.chunk });
    try {
      await attemptStage(id);
      log[agent === "plan" ? "info" : "debug"]("stage done");
    } catch (err) {
      if (err instanceof UnrecoverableError) throw err;
      const context = systemContext(runtime, "run");
      if (isOutage(err) || isDeadlock(err) || stopping.aborted) {
        log.warn({ err }, "the database is away or busy, or the worker stops; the stage will wait");
        const mayBeOwnFault = !stopping.aborted && !isShortage(err);
        if (mayBeOwnFault && (await countInterruption(context, id, messageOf(err)).catch(() => false)))
          throw new UnrecoverableError(FAILED);
        await job.moveToDelayed(Date.now() + OUTAGE_PAUSE, token);
        throw new DelayedError();
      }
      log.error({ err }, "stage failed");
      const isLast = job.attemptsMade + 1 >= ATTEMPTS;
      await failAttempt(context, id, isLast ? messageOf(err) : undefined);
      throw new Error(FAILED);
    }
  }

  const worker = new Worker<StageJob>(agent, process, {
    connection,
    prefix: runtime.queuePrefix,
    // More than imports can fill.
    concurrency: 16,
    lockDuration: FROZEN_AFTER,
    stalledInterval: 2500,
    maxStalledCount: 3,
    runRetryDelay: 1000,
  });
  return worker.on("error", (err) => {
    // The dispatcher says once that Redis is away, where each queue would say it every second.
    runtime.log[connection.status === "ready" ? "warn" : "debug"]({ err, agent }, "the queue reported a fault");
  });
}
