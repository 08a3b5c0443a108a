import { failAttempt, runIfStageOpen, type StageId } from "@muster/core/runs/progress";
import { ATTEMPTS, type StageJob } from "@muster/core/runs/tree";
import { systemContext } from "@muster/core/store/context";
import { isOutage } from "@muster/core/store/faults";
import { type AgentName, MINUTE, messageOf, runKey } from "@muster/schema";
import { DelayedError, type Job, Worker } from "bullmq";
import { withTimeout } from "es-toolkit";
import type { Redis } from "ioredis";
import { Attempt, type Stage, type Workshop } from "./attempt.ts";

const TIME_LIMIT = 15 * MINUTE;
const OUTAGE_PAUSE = 1000;

/** Consumes one agent's queue. */
export function consume(agent: AgentName, stage: Stage, workshop: Workshop, connection: Redis): Worker<StageJob> {
  const { store } = workshop;

  async function attemptStage(id: StageId): Promise<void> {
    const run = await runIfStageOpen(systemContext(store, "run"), id);
    if (run) await withTimeout(() => stage(new Attempt(store, run, id), workshop), TIME_LIMIT);
  }

  async function process(job: Job<StageJob>, token?: string): Promise<void> {
    const id = { ...job.data, agent };
    const log = store.log.child({ run_id: runKey(id.run), agent, chunk: id.chunk });
    try {
      await attemptStage(id);
      log[agent === "plan" ? "info" : "debug"]("stage done");
    } catch (err) {
      if (isOutage(err)) {
        log.warn({ err }, "the database is not answering; the stage will wait and keep its attempts");
        await job.moveToDelayed(Date.now() + OUTAGE_PAUSE, token);
        throw new DelayedError();
      }
      log.error({ err }, "stage failed");
      const isLast = job.attemptsMade + 1 >= ATTEMPTS;
      await failAttempt(systemContext(store, "run"), id, isLast ? messageOf(err) : undefined);
      throw err;
    }
  }

  const worker = new Worker<StageJob>(agent, process, {
    connection,
    prefix: store.queuePrefix,
    concurrency: 4,
    lockDuration: 10_000,
    stalledInterval: 5000,
    maxStalledCount: 3,
    runRetryDelay: 1000,
  });
  return worker.on("error", (err) => store.log.warn({ err, agent }, "the queue reported a fault"));
}
