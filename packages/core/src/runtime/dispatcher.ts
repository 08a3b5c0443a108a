import type { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  agentNames,
  branchAgents,
  type Instant,
  researchAgents,
  runKey,
  type StageName,
  stageNames,
} from "@muster/schema";
import { isOutage } from "@muster/store/faults";
import type { EnqueuedRun } from "@muster/store/queries/deliveries";
import type { Store } from "@muster/store/store";
import { type FlowJobNode, FlowProducer, Queue, type QueueOptions } from "bullmq";
import { partition, range } from "es-toolkit";
import type { Redis } from "ioredis";
import type { Log } from "../log.ts";
import { connectRedis } from "../redis.ts";

interface DispatcherOptions {
  store: Store;
  redisUrl: string;
  queuePrefix: string;
  log: Log;
  now(): Instant;
}

/** While gathered runs are young or many there is little to start, so a flood of captures need not ask so often. */
const BUSY_PAUSE = 20;

export const RECONNECTING = {
  retryStrategy: (attempt: number): number => Math.min(attempt * 100, 2000),
  // A dead link closes nothing. This is longer than a consumer blocks on its queue.
  socketTimeout: 15_000,
};

/** Gives job trees to the work that waits in Postgres. Nobody waits for it, and a sweep makes up for what it misses. */
export class Dispatcher {
  readonly redis: Redis;
  readonly queues: Record<StageName, Queue>;
  readonly #options: DispatcherOptions;
  readonly #flows: FlowProducer;
  readonly #opened = new Map<string, Queue>();
  /** Whether Postgres refused its last try to start runs. */
  isRefused = false;
  #nudged = false;
  #closed = false;
  #working?: Promise<void>;

  constructor(options: DispatcherOptions) {
    this.#options = options;
    this.redis = connectRedis(options.redisUrl, {
      maxRetriesPerRequest: 1,
      commandTimeout: 10_000,
      ...RECONNECTING,
    });
    const warn = (): void => options.log.warn("Redis is not answering; triage will catch up when it does");
    this.redis.setMaxListeners(0).once("reconnecting", warn);
    this.redis.on("ready", () => {
      this.redis.off("reconnecting", warn).once("reconnecting", warn);
      this.nudge();
    });
    this.#flows = new FlowProducer(this.#clientOptions);
    this.queues = Object.fromEntries(stageNames.map((agent) => [agent, this.queueNamed(agent)])) as typeof this.queues;
    for (const emitter of [this.redis, this.#flows] as EventEmitter[]) emitter.on("error", this.#logFault);
  }

  readonly #logFault = (err: Error): void => this.#options.log.debug({ err }, "Redis is not answering");

  get #clientOptions(): QueueOptions {
    const [connection, prefix] = [this.redis, this.#options.queuePrefix];
    return { connection, prefix, skipVersionCheck: true, skipWaitingForReady: true, skipMetasUpdate: true };
  }

  /** The queue of an agent, or of a kind of background job. */
  queueNamed(name: string): Queue {
    const queue = this.#opened.get(name) ?? new Queue(name, this.#clientOptions).on("error", this.#logFault);
    this.#opened.set(name, queue);
    return queue;
  }

  get isConnected(): boolean {
    return this.redis.status === "ready";
  }

  /** Call it after a commit that may have left work. */
  nudge(): void {
    this.#nudged = true;
    this.#working ??= this.#work().finally(() => {
      this.#working = undefined;
      if (this.#hasWork()) this.nudge();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#working;
    await Promise.all([this.#flows, ...this.#opened.values()].map((client) => client.close()));
    this.redis.disconnect();
  }

  #hasWork(): boolean {
    return this.#nudged && this.isConnected && !this.#closed;
  }

  async #work(): Promise<void> {
    if (!this.#hasWork()) return;
    this.#nudged = false;
    const { store, log, now } = this.#options;
    try {
      const { deferred, crowded, runs } = await store.deliveries.gather(now());
      if (runs.length) await this.#flows.addBulk(runs.map(treeOf));
      if (deferred || crowded) await sleep(BUSY_PAUSE);
      this.#nudged ||= deferred;
      this.isRefused = false;
    } catch (err) {
      this.isRefused = isOutage(err);
      log.warn({ err }, "could not start a run; the next sweep will");
    }
  }
}

/** All that a job carries. */
export interface StageJob {
  run: number;
  chunk: number;
}

export const ATTEMPTS = 3;

export function jobIdOf(run: Pick<EnqueuedRun, "id" | "generation">, agent: StageName, chunk = 0): string {
  return `${runKey(run.id)}-${run.generation}-${agent}-${chunk}`;
}

function agentsOf({ mode }: Pick<EnqueuedRun, "mode">): readonly StageName[] {
  return mode === "research" ? researchAgents : agentNames;
}

export function isInBranch(agent: StageName): boolean {
  return branchAgents.some((name) => name === agent);
}

/** The job that runs last, outlives every other of its tree, and fails with any of them. */
export function rootOf(run: Pick<EnqueuedRun, "mode">): StageName {
  return agentsOf(run).at(-1) as StageName;
}

/** Children run first, so each stage is the parent of the one before. */
function treeOf(run: EnqueuedRun): FlowJobNode {
  const job = (agent: StageName, chunk: number, children: FlowJobNode[]): FlowJobNode => ({
    name: runKey(run.id),
    queueName: agent,
    data: { run: run.id, chunk } satisfies StageJob,
    opts: {
      jobId: jobIdOf(run, agent, chunk),
      attempts: ATTEMPTS,
      backoff: { type: "exponential", delay: 500 },
      failParentOnFailure: true,
      // A job with no priority goes before all that have one.
      priority: run.bulk ? 1 : undefined,
      removeOnComplete: { count: 200 },
      removeOnFail: { count: 200 },
    },
    ...(children.length && { children }),
  });
  const chain = (agents: StageName[], chunk: number, leaves: FlowJobNode[]): FlowJobNode[] =>
    agents.reduce((children, agent) => [job(agent, chunk, children)], leaves);
  const [branching, joined] = partition(agentsOf(run), isInBranch);
  const branches = range(run.chunks).flatMap((chunk) => chain(branching, chunk, []));
  return chain(joined, 0, branches)[0] as FlowJobNode;
}
