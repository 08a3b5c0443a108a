import { jobKinds } from "@muster/core/job-kinds";
import { type JobKind, type JobScope, type RowId, runJob } from "@muster/core/jobs";
import { systemContext } from "@muster/core/runtime/system";
import { type Queue, Worker } from "bullmq";
import { withTimeout } from "es-toolkit";
import type { Redis } from "ioredis";

const DEFAULT_CONCURRENCY = 1000;
const ENQUEUE_TIMEOUT = 1000;
/** A job that Redis loses keeps its row from getting another for this long at most. */
const DEDUPLICATED_FOR = 5000;
const KEPT = { removeOnComplete: { count: 200 }, removeOnFail: { count: 200 } };
/** The cause may quote private input, and Redis keeps a job's error for admins to see. */
const FAILED = "The job failed. The worker's log has the cause.";

/** Runs one kind of background job. BullMQ never retries one: its row falls due again, and gets a new job. */
class JobRunner {
  readonly consumer: Worker<{ id: RowId }>;
  readonly underWay = new Set<Promise<unknown>>();
  readonly #kind: JobKind;
  readonly #scope: JobScope;
  readonly #queue: Queue;

  constructor(kind: JobKind, scope: JobScope, connection: Redis) {
    const { dispatcher, queuePrefix: prefix, log } = scope.runtime;
    const { queue, concurrency = DEFAULT_CONCURRENCY } = kind;
    this.#kind = kind;
    this.#scope = scope;
    this.#queue = dispatcher.queueNamed(queue);
    this.consumer = new Worker(queue, ({ data }) => this.#consume(data.id), {
      connection,
      prefix,
      concurrency,
      runRetryDelay: 1000,
    });
    this.consumer.on("error", (err) => log.debug({ err, queue }, "the queue reported a fault"));
  }

  /** Enqueues as many due rows as this worker has room for. If Redis does not take them, it runs them itself. */
  async sweep(): Promise<void> {
    const { runtime } = this.#scope;
    const room = this.consumer.concurrency - this.underWay.size;
    if (room <= 0) return;
    const { store, now } = systemContext(runtime, "sweep", "keyed");
    const ids = await this.#kind.topic(store).due(now, room);
    if (!ids.length || (runtime.dispatcher.isConnected && (await this.#enqueue(ids)))) return;
    for (const id of ids) void this.#run(id);
  }

  /** A row that has a waiting job gets no second. The job's own id cannot see to that, since a kept job would block it. */
  #enqueue(ids: RowId[]): Promise<boolean> {
    const jobs = ids.map((id) => ({
      name: `${id}`,
      data: { id },
      opts: { ...KEPT, deduplication: { id: `${id}`, ttl: DEDUPLICATED_FOR } },
    }));
    return withTimeout(() => this.#queue.addBulk(jobs), ENQUEUE_TIMEOUT).then(Boolean, () => false);
  }

  async #consume(id: RowId): Promise<void> {
    const running = this.#run(id);
    // From here the lease keeps twins out, and the row's next job may follow at once.
    this.#queue.removeDeduplicationKey(`${id}`).catch(() => {});
    if (!(await running)) throw new Error(FAILED);
  }

  /** Tells whether it ended without an error. */
  async #run(id: RowId): Promise<boolean> {
    const running = runJob(this.#kind, id, this.#scope);
    this.underWay.add(running);
    try {
      await running;
      return true;
    } catch (err) {
      this.#scope.runtime.log.warn({ err, queue: this.#kind.queue, id }, "a job failed, and will be tried again");
      return false;
    } finally {
      this.underWay.delete(running);
    }
  }
}

/**
 * Starts a consumer for each kind, and one sweep, after every commit and at least every second. Due rows get their jobs
 * in no other way, so nothing is lost with Redis. `ended` resolves once the worker stops and no job is under way.
 */
export function startJobs(scope: JobScope, connection: Redis): { consumers: Worker[]; ended: Promise<unknown> } {
  const { runtime, stopping } = scope;
  const runners = jobKinds.map((kind) => new JobRunner(kind, scope, connection));
  const sweep = async (): Promise<boolean> => {
    try {
      for (const runner of runners) if (!stopping.aborted) await runner.sweep();
    } catch (err) {
      runtime.log.warn({ err }, "could not look for due jobs");
    }
    return false;
  };
  const ended = runtime.committed
    .until(sweep, Number.POSITIVE_INFINITY, stopping)
    .then(() => Promise.allSettled(runners.flatMap(({ underWay }) => [...underWay])));
  return { consumers: runners.map(({ consumer }) => consumer), ended };
}
