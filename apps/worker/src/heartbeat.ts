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
const REDIS_PATIENCE = 5000;
/** A refused stage is tried again every second. If it is not, another worker has taken it. */
const REFUSAL_COUNTS_FOR = 5000;

/** Tells the store every second whether this worker can triage. */
export class Heartbeat {
  readonly #runtime: Runtime;
  readonly #redis: Redis;
  readonly #refusedAt = new Map<string, number>();

  /** `redis` is the consumers' connection. */
  constructor(runtime: Runtime, redis: Redis) {
    this.#runtime = runtime;
    this.#redis = redis;
  }

  /** The same stage, watched for faults of the database. Those use no attempt, so no failed run would tell of them. */
  watch(stage: Stage): Stage {
    return async (attempt, scope) => {
      try {
        await stage(attempt, scope);
        this.#refusedAt.delete(attempt.stage.agent);
      } catch (error) {
        if (isOutage(error)) this.#refusedAt.set(attempt.stage.agent, performance.now());
        throw error;
      }
    };
  }

  /** It ends at once, without waiting for a server that does not answer. */
  async beatUntil(signal: AbortSignal): Promise<void> {
    const presence = databaseOf(this.#runtime).openPresence();
    const beat = async (): Promise<void> => {
      while (!signal.aborted) {
        const state = await this.#state();
        await presence.say(state).catch((err) => this.#runtime.log.debug({ err }, "could not tell of this worker"));
        await sleep(BEAT, undefined, { signal }).catch(() => {});
      }
    };
    await Promise.race([beat(), once(signal, "abort")]);
    await presence.end();
  }

  async #state(): Promise<WorkerState> {
    if (!(await this.#canWriteToRedis())) return "without redis";
    const isRefused = [...this.#refusedAt.values()].some((at) => performance.now() - at < REFUSAL_COUNTS_FOR);
    return isRefused || this.#runtime.dispatcher.isRefused ? "refused by postgres" : "working";
  }

  /** A Redis that is full or read-only would still answer a ping. */
  async #canWriteToRedis(): Promise<boolean> {
    if (this.#redis.status === "reconnecting") return false;
    const write = (): Promise<unknown> => this.#redis.psetex(`${this.#runtime.queuePrefix}:heartbeat`, BEAT, "");
    return withTimeout(write, REDIS_PATIENCE).then(Boolean, () => false);
  }
}
