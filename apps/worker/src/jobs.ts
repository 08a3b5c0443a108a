import { jobKinds } from "@muster/core/job-kinds";
import { type JobKind, type JobScope, type RowId, runJob } from "@muster/core/jobs";
import { systemContext } from "@muster/core/runtime/system";
import { Worker } from "bullmq";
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
function startRunner(kind: JobKind, scope: JobScope, connection: Redis) {
  const { dispatcher, queuePrefix: prefix, log } = scope.runtime;
  const { queue: name, concurrency = DEFAULT_CONCURRENCY } = kind;
  const queue = dispatcher.queueNamed(name);
  const underWay = new Set<Promise<unknown>>();
  const consumer = new Worker(name, consume, { connection, prefix, concurrency, runRetryDelay: 1000 });
  consumer.on("error", (err) => log.debug({ err, queue: name }, "the queue reported a fault"));

  /** Enqueues as many due rows as this worker has room for. If Redis does not take them, it runs them itself. */
  async function sweep(): Promise<void> {
    const room = concurrency - underWay.size;
    if (room <= 0) return;
    const { store, now } = systemContext(scope.runtime, "sweep", "keyed");
    const ids = await kind.topic(store).due(now, room);
    if (!ids.length || (dispatcher.isConnected && (await enqueue(ids)))) return;
    for (const id of ids) void run(id);
  }

  /** A row that has a waiting job gets no second. The job's own id cannot see to that, since a kept job would block it. */
  function enqueue(ids: RowId[]): Promise<boolean> {
    const jobs = ids.map((id) => ({
      name: `${id}`,
      data: { id },
      opts: { ...KEPT, deduplication: { id: `${id}`, ttl: DEDUPLICATED_FOR } },
    }));
    return withTimeout(() => queue.addBulk(jobs), ENQUEUE_TIMEOUT).then(Boolean, () => false);
  }

  async function consume({ data: { id } }: { data: { id: RowId } }): Promise<void> {
    const running = run(id);
    // From here the lease keeps twins out, and the row's next job may follow at once.
    queue.removeDeduplicationKey(`${id}`).catch(() => {});
    if (!(await running)) throw new Error(FAILED);
  }

  /** Tells whether it ended without an error. */
  async function run(id: RowId): Promise<boolean> {
    const running = runJob(kind, id, scope);
    underWay.add(running);
    try {
      await running;
      return true;
    } catch (err) {
      log.warn({ err, queue: name, id }, "a job failed, and will be tried again");
      return false;
    } finally {
      underWay.delete(running);
    }
  }

  return { consumer, underWay, sweep };
}

/**
 * Starts a consumer for each kind, and one sweep, after every commit and at least every second. Due rows get their jobs
 * in no other way, so nothing is lost with Redis. `ended` resolves once the worker stops and no job is under way.
 */
export function startJobs(scope: JobScope, connection: Redis): { consumers: Worker[]; ended: Promise<unknown> } {
  const { runtime, stopping } = scope;
  const runners = jobKinds.map((kind) => startRunner(kind, scope, connection));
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
