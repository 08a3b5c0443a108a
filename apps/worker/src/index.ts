import { connectRedis } from "@muster/core/redis";
import type { Runtime } from "@muster/core/runtime/context";
import { RECONNECTING } from "@muster/core/runtime/dispatcher";
import { SimilarTasks } from "@muster/core/tasks/similar";
import { stageNames } from "@muster/schema";
import { limitAsync } from "es-toolkit";
import { consume, type Gate } from "./consumer.ts";
import { createHeartbeat } from "./heartbeat.ts";
import { startJobs } from "./jobs.ts";
import { runStage } from "./stages/index.ts";
import { sweepUntil } from "./sweeps.ts";

/** Enough that the worker has work while Postgres has. */
const IMPORTING_AT_ONCE = 5;

function gateFor(atOnce: number): Gate {
  return limitAsync((work: () => Promise<void>) => work(), atOnce);
}

/** Starts the consumers of stages and of background jobs, and the sweeps. `stop` lets the jobs under way finish. */
export function startWorker(runtime: Runtime): { stop(): Promise<void> } {
  const redis = connectRedis(runtime.settings.redisUrl, { maxRetriesPerRequest: null, ...RECONNECTING });
  redis.on("error", (err) => runtime.log.debug({ err }, "Redis is not answering"));
  const stopping = new AbortController();
  const gates = { importing: gateFor(IMPORTING_AT_ONCE), fusing: gateFor(1) };
  const scope = { runtime, similar: new SimilarTasks(runtime), ...gates, stopping: stopping.signal };
  const heartbeat = createHeartbeat(runtime, redis);
  const consumers = stageNames.map((agent) => consume(agent, heartbeat.watch(runStage), scope, redis));
  const jobs = startJobs(scope, redis);
  const background = [
    heartbeat.beatUntil(stopping.signal),
    sweepUntil(runtime, stopping.signal),
    jobs.ended,
    scope.similar.warmUp(stopping.signal),
  ];
  runtime.log.info("worker started");
  return {
    async stop(): Promise<void> {
      stopping.abort();
      // Draining needs Redis, and would wait for ever without it.
      const drained = Promise.all(
        [...consumers, ...jobs.consumers].map((consumer) => consumer.close(redis.status !== "ready")),
      );
      const redisIsLost = new Promise((resolve) => redis.once("close", resolve));
      await Promise.all([...background, Promise.race([drained, redisIsLost])]);
      redis.disconnect();
    },
  };
}
