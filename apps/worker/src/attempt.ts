import type { Transaction } from "@muster/core/legacy-sql";
import { holdUnlessCancelled, type OpenRun, type StageId, saveProgress, type Tally } from "@muster/core/runs/progress";
import type { Runtime } from "@muster/core/runtime/context";
import { type Context, transact } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { TASKS_IN_A_SLICE } from "@muster/core/tasks/judge";
import type { SimilarTasks } from "@muster/core/tasks/similar";
import { UnrecoverableError } from "bullmq";
import { chunk } from "es-toolkit";

type Work = (context: Context) => Promise<Tally>;

/** Lets only so many pieces of work be under way at once, in the order of their coming. */
export type Gate = (work: () => Promise<void>) => Promise<void>;

/** What a stage may use of the process that it runs in. */
export interface WorkerScope {
  runtime: Runtime;
  similar: SimilarTasks;
  /** For the transactions of imports, which must leave connections for other runs. */
  importing: Gate;
  /** For large runs before they queue for the fusion lock, so that an alert finds only one ahead of it. */
  fusing: Gate;
  /** Aborts when the worker is to stop, which does not wait for a model. */
  stopping: AbortSignal;
}

/** A stage must end with `finish` or `finishInSlices`. It may run twice, or at once with its twin. */
export type Stage = (attempt: Attempt, scope: WorkerScope) => Promise<void>;

/** One try at one stage of a run. */
export class Attempt {
  readonly run: OpenRun;
  readonly stage: StageId;
  readonly #scope: WorkerScope;
  readonly #began = performance.now();

  constructor(scope: WorkerScope, run: OpenRun, stage: StageId) {
    this.#scope = scope;
    this.run = run;
    this.stage = stage;
  }

  /** Outside any transaction, for reading by key. */
  get context(): Context {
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
  async finishInSlices(ids: number[], work: (context: Context, ids: number[]) => Promise<Tally>): Promise<void> {
    const slices = chunk(ids, TASKS_IN_A_SLICE);
    const last = slices.pop() ?? [];
    for (const slice of slices) await this.commit((context) => work(context, slice));
    await this.finish((context) => work(context, last));
  }

  #transact(work: Work, done: boolean): Promise<void> {
    const begin = (): Promise<void> =>
      transact(this.context, async (context) => {
        // Only a run that a member started can be cancelled.
        if (this.run.requested_by && !(await holdUnlessCancelled(context, this.run.id)))
          throw new UnrecoverableError("The run is cancelled.");
        const tally = await work(context);
        const progress = { done, attempts: Number(done), ms: done ? Math.round(performance.now() - this.#began) : 0 };
        if (!(await saveProgress(context, this.stage, progress, tally))) await (context.sql as Transaction).rollback();
      });
    return this.run.bulk ? this.#scope.importing(begin) : begin();
  }
}
