import { setTimeout as sleep } from "node:timers/promises";
import { SimilarIndex } from "@muster/agents/similar/similar-index";
import { chunk, Mutex } from "es-toolkit";
import { tasksChangedAfter } from "../journal/journal.ts";
import { type Context, type Runtime, transact } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { mapInTurns } from "../turns.ts";
import { loadDocuments } from "./documents.ts";

const BATCH = 250;
/** A new worker's runs wait so long for it to read the store. */
const WARM_UP_GRACE = 5000;
const RETRY_PAUSE = 1000;

/** A worker's index of all tasks' words. It is a cache that follows the journal, so it sees other workers' tasks too. */
export class SimilarTasks {
  readonly #runtime: Runtime;
  readonly #index = new SimilarIndex();
  readonly #turn = new Mutex();
  readonly #warm = Promise.withResolvers<false>();
  readonly #graceIsOver = sleep(WARM_UP_GRACE, true, { ref: false });
  /** Batches that are known to have changed, so that reading goes on where an outage stopped it. */
  readonly #unread: number[][] = [];
  #position?: number;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Reads the whole store, then serves the tasks that runs passed over meanwhile, here or in a worker that died. */
  async warmUp(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await this.catchUp(signal);
        return await this.#saveMissing(signal);
      } catch (err) {
        this.#runtime.log.warn({ err }, "could not index the tasks yet");
        await sleep(RETRY_PAUSE, undefined, { signal }).catch(() => {});
      }
    }
  }

  /** If so, a run leaves its tasks to `warmUp`: an alert must not wait until a large store has been read. */
  isStillWarmingUp(): Promise<boolean> {
    return Promise.race([this.#warm.promise, this.#graceIsOver]);
  }

  /** Catches up, unless that is already under way or could mean reading the whole store. */
  async keepPace(): Promise<void> {
    if (this.#position !== undefined && !this.#unread.length && !this.#turn.isLocked) await this.catchUp();
  }

  async catchUp(signal?: AbortSignal): Promise<void> {
    await this.#turn.acquire();
    try {
      const context = systemContext(this.#runtime, "run", "keyed");
      const { head, ids: changed } = await tasksChangedAfter(context, this.#position);
      // A store with no tasks may yet be restored, and get another journal.
      if (this.#position === undefined && !changed.length) return;
      this.#unread.push(...chunk(changed, BATCH));
      this.#position = head;
      for (; this.#unread[0] && !signal?.aborted; this.#unread.shift()) {
        const [ids] = this.#unread;
        const gone = new Set(ids);
        await mapInTurns(await loadDocuments(context, ids), (document) => {
          this.#index.set(document);
          gone.delete(document.id);
        });
        for (const id of gone) this.#index.delete(id);
      }
    } finally {
      this.#turn.release();
    }
  }

  /** Stores each task's most similar earlier tasks, as of the last catch-up. */
  async save({ store }: Context, ids: number[]): Promise<void> {
    const rows = await mapInTurns(ids, (id) => ({ task_id: id, items: this.#index.similarTo(id) }));
    if (rows.length) await store.scores.saveSimilars(rows);
  }

  async #saveMissing(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    this.#warm.resolve(false);
    const missing = await systemContext(this.#runtime, "sweep").store.scores.tasksWithoutSimilars();
    await this.catchUp(signal);
    for (const ids of chunk(missing, BATCH)) {
      if (signal.aborted) return;
      await transact(systemContext(this.#runtime, "sweep"), (context) => this.save(context, ids));
    }
  }
}
