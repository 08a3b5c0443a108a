import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Runtime } from "@muster/core/runtime/context";
import { databaseOf } from "@muster/core/runtime/runtime";
import { isOutage } from "@muster/store/faults";
import type { WorkerState } from "@muster/store/presence";
import { withTimeout } from "es-toolkit";
import type { Redis } from "ioredis";
import type { Stage } from "./consumer.ts";

const BEAT = 1000;
const REDIS_TIMEOUT = 5000;
/** A refused stage is tried again every second. If it is not, another worker has taken it. */
const REFUSAL_COUNTS_FOR = 5000;

/** Tells the store every second whether this worker can triage. `redis` is the consumers' connection. */
export function createHeartbeat(runtime: Runtime, redis: Redis) {
  const refusedAt = new Map<string, number>();

  /** The same stage, watched for faults of the database. Those use no attempt, so no failed run would tell of them. */
  function watch(stage: Stage): Stage {
    return async (attempt, scope) => {
      try {
        await stage(attempt, scope);
        refusedAt.delete(attempt.stage.agent);
      } catch (error) {
        if (isOutage(error)) refusedAt.set(attempt.stage.agent, performance.now());
        throw error;
      }
    };
  }

  async function currentState(): Promise<WorkerState> {
    // A Redis that is full or read-only would still answer a ping.
    const write = (): Promise<unknown> => redis.psetex(`${runtime.queuePrefix}:heartbeat`, BEAT, "");
    const isWritable = redis.status !== "reconnecting" && (await withTimeout(write, REDIS_TIMEOUT).catch(() => false));
    if (!isWritable) return "without redis";
    const isRefused = [...refusedAt.values()].some((at) => performance.now() - at < REFUSAL_COUNTS_FOR);
    return isRefused || runtime.dispatcher.isRefused ? "refused by postgres" : "working";
  }

  /** It ends at once, without waiting for a server that does not answer. */
  async function beatUntil(signal: AbortSignal): Promise<void> {
    const presence = databaseOf(runtime).openPresence();
    const beat = async (): Promise<void> => {
      while (!signal.aborted) {
        const state = await currentState();
        await presence.say(state).catch((err) => runtime.log.debug({ err }, "could not tell of this worker"));
        await sleep(BEAT, undefined, { signal }).catch(() => {});
      }
    };
    await Promise.race([beat(), once(signal, "abort")]);
    await presence.end();
  }

  return { watch, beatUntil };
}
