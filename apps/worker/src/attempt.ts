import {
  holdIfOpen,
  markDoneIfOpen,
  type StageId,
  saveStageTime,
  saveTally,
  type Tally,
} from "@muster/core/runs/progress";
import { type Context, systemContext, transact } from "@muster/core/store/context";
import { reusePlans } from "@muster/core/store/database";
import type { Store } from "@muster/core/store/store";
import type { SimilarTasks } from "@muster/core/tasks/similar";
import type { RunRow } from "@muster/schema/tables/runs";
import { chunk, type Mutex } from "es-toolkit";

type Work = (context: Context) => Promise<Tally>;

/** What a stage may use of the process that it runs in. */
export interface Workshop {
  store: Store;
  similar: SimilarTasks;
  /** Imports wait for this before they queue for the fusion lock, so that an alert finds only one ahead of it. */
  importing: Mutex;
  /** Aborts when the worker is to stop, which does not wait for a model. */
  stopping: AbortSignal;
}

/** A stage must end with `finish` or `finishInSlices`. It may run twice, or at once with its twin. */
export type Stage = (attempt: Attempt, workshop: Workshop) => Promise<void>;

/** One try at one stage of a run. */
export class Attempt {
  readonly run: RunRow;
  readonly stage: StageId;
  readonly #store: Store;
  readonly #began = performance.now();

  constructor(store: Store, run: RunRow, stage: StageId) {
    this.#store = store;
    this.run = run;
    this.stage = stage;
  }

  /** Outside any transaction, for reading. */
  get context(): Context {
    return { ...systemContext(this.#store, "run"), run: { id: this.run.id, imported: this.run.mode !== "gathered" } };
  }

  /** Commits a part of the stage, unless a twin has finished it. Doing that part again must change nothing. */
  commit(work: Work): Promise<void> {
    return transact(this.context, async (context) => {
      const [isOpen] = await Promise.all([holdIfOpen(context, this.stage), reusePlans(context.sql)]);
      if (isOpen) await saveTally(context, this.stage, await work(context));
    });
  }

  /** Commits the stage's results together with its "done" mark, unless a twin has. */
  finish(work: Work): Promise<void> {
    return transact(this.context, async (context) => {
      const [wasOpen] = await Promise.all([markDoneIfOpen(context, this.stage), reusePlans(context.sql)]);
      if (!wasOpen) return;
      const tally = await work(context);
      await Promise.all([
        saveTally(context, this.stage, tally),
        saveStageTime(context, this.stage, performance.now() - this.#began),
      ]);
    });
  }

  /** Keeps each transaction short, however many tasks a run has. */
  async finishInSlices(ids: number[], work: (context: Context, ids: number[]) => Promise<Tally>): Promise<void> {
    const slices = chunk(ids, TASKS_IN_A_SLICE);
    const last = slices.pop() ?? [];
    for (const slice of slices) await this.commit((context) => work(context, slice));
    await this.finish((context) => work(context, last));
  }
}

export const TASKS_IN_A_SLICE = 250;
