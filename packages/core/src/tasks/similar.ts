import { SimilarIndex } from "@muster/agents/similar/similar-index";
import { chunk, Mutex } from "es-toolkit";
import { numberEvents } from "../journal/journal.ts";
import { upsertRows } from "../store/bulk.ts";
import { type Context, systemContext } from "../store/context.ts";
import type { Store } from "../store/store.ts";
import { loadDossiers } from "./dossiers.ts";

const BATCH = 250;

/** A worker's index of all tasks' words. It is a cache that follows the journal, so it sees other workers' tasks too. */
export class SimilarTasks {
  readonly #store: Store;
  readonly #index = new SimilarIndex();
  readonly #turn = new Mutex();
  #position?: number;

  constructor(store: Store) {
    this.#store = store;
  }

  async catchUp(): Promise<void> {
    await this.#turn.acquire();
    try {
      const context = systemContext(this.#store, "run");
      const head = await numberEvents(context);
      const changed = await this.#changedUpTo(head);
      // A store with no tasks may yet be restored, and get another journal.
      if (this.#position === undefined && !changed.length) return;
      for (const ids of chunk(changed, BATCH)) {
        const gone = new Set(ids);
        for (const dossier of await loadDossiers(context, ids)) {
          this.#index.set(dossier);
          gone.delete(dossier.id);
        }
        for (const id of gone) this.#index.delete(id);
      }
      this.#position = head;
    } finally {
      this.#turn.release();
    }
  }

  /** Stores each task's most similar earlier tasks, as of the last catch-up. */
  async save({ sql }: Context, ids: number[]): Promise<void> {
    await upsertRows(
      sql,
      "similars",
      ["task_id"],
      ids.map((id) => ({ task_id: id, items: this.#index.similarTo(id) })),
    );
  }

  async #changedUpTo(head: number): Promise<number[]> {
    const sql = this.#store.pool;
    const rows = await (this.#position === undefined
      ? sql<{ id: number }[]>`select id from tasks order by id`
      : sql<{ id: number }[]>`
          select distinct task_id as id from events
          where position > ${this.#position} and position <= ${head} and task_id is not null order by id`);
    return rows.map(({ id }) => id);
  }
}
