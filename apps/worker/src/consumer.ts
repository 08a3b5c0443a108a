import type { JobScope } from "@muster/core/jobs";
import { countInterruption, failAttempt, type StageId, saveProgress, type Tally } from "@muster/core/runs/progress";
import { type SystemContext, transact } from "@muster/core/runtime/context";
import { ATTEMPTS, type StageJob } from "@muster/core/runtime/dispatcher";
import { systemContext } from "@muster/core/runtime/system";
import { TASKS_IN_A_SLICE } from "@muster/core/tasks/judge";
import { agentNames, hasEnded, MINUTE, messageOf, runKey, type StageName } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables";
import { FROZEN_AFTER } from "@muster/store/connect";
import { isDeadlock, isOutage, isShortage } from "@muster/store/faults";
import { DelayedError, type Job, UnrecoverableError, Worker } from "bullmq";
import { chunk, withTimeout } from "es-toolkit";
import type { Redis } from "ioredis";

const TIME_LIMIT = 15 * MINUTE;
const OUTAGE_PAUSE = 1000;
/** The cause may quote private input, and Redis keeps a job's error for admins to see. */
const FAILED = "The stage failed. The worker's log has the cause.";

/** Consumes one agent's queue. */
export function consume(agent: StageName, stage: Stage, scope: WorkerScope, connection: Redis): Worker<StageJob> {
  const { runtime, stopping } = scope;

  async function attemptStage(id: StageId): Promise<void> {
    const run = await systemContext(runtime, "run", "keyed").store.runs.findIfStageOpen(id.run, agent, id.chunk);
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
      log[agent === agentNames.at(-1) ? "info" : "debug"]("stage done");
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

export type Work = (context: SystemContext) => Promise<Tally> | Promise<void>;

/** Lets only so many pieces of work be under way at once, in the order of their coming. */
export type Gate = (work: () => Promise<void>) => Promise<void>;

/** What a stage may use of the process that it runs in. */
interface WorkerScope extends JobScope {
  /** For the transactions of imports, which must leave connections for other runs. */
  importing: Gate;
  /** For large runs before they queue for the fusion lock, so that an alert finds only one ahead of it. */
  fusing: Gate;
}

/** A stage must end with `finish` or `finishInSlices`. It may run twice, or at once with its twin. */
export type Stage = (attempt: Attempt, scope: WorkerScope) => Promise<void>;

/** Rolls a transaction back. */
class FinishedByTwin extends Error {}

/** One try at one stage of a run. */
export class Attempt {
  /** With the tasks that it must audit, score and plan. */
  readonly run: RunRow & { stale: number[] };
  readonly stage: StageId;
  readonly #scope: WorkerScope;
  readonly #began = performance.now();

  constructor(scope: WorkerScope, run: Attempt["run"], stage: StageId) {
    this.#scope = scope;
    this.run = run;
    this.stage = stage;
  }

  /** Outside any transaction, for reading by key. */
  get context(): SystemContext {
    const { id, mode } = this.run;
    const { runtime } = this.#scope;
    return { ...systemContext(runtime, "run", "keyed"), run: { id, imported: mode !== "gathered" } };
  }

  /** Commits a part of the stage, unless a twin has finished it. Doing that part again must change nothing. */
  commit(work: Work): Promise<void> {
    return this.#transact(work, false);
  }

  /** Commits the stage's results together with its "done" mark, unless a twin has. */
  finish(work: Work): Promise<void> {
    return this.#transact(work, true);
  }

  /** Keeps each transaction short, however many tasks a run has. */
  async finishInSlices(ids: number[], work: (context: SystemContext, ids: number[]) => Promise<Tally>): Promise<void> {
    const slices = chunk(ids, TASKS_IN_A_SLICE);
    const last = slices.pop() ?? [];
    for (const slice of slices) await this.commit((context) => work(context, slice));
    await this.finish((context) => work(context, last));
  }

  #transact(work: Work, done: boolean): Promise<void> {
    const begin = (): Promise<void> =>
      transact(this.context, async (context) => {
        // Only a run that a member started can be cancelled.
        if (this.run.requested_by && !(await context.store.runs.holdUnlessCancelled(this.run.id)))
          throw new UnrecoverableError("The run is cancelled.");
        const tally = await work(context);
        const progress = { done, attempts: Number(done), ms: done ? Math.round(performance.now() - this.#began) : 0 };
        if (!(await saveProgress(context, this.stage, progress, tally ?? {}))) throw new FinishedByTwin();
      }).catch((error: unknown) => {
        if (!(error instanceof FinishedByTwin)) throw error;
      });
    return this.run.bulk ? this.#scope.importing(begin) : begin();
  }
}
