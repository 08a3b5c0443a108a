import { Column } from "./column.ts";
import { termOf, type Vector } from "./vectors.ts";

/** Steadies a small store, where a word that is in two tasks of three may still be a rare one. */
const UNSEEN_TASKS = 20;

/** A term's rarity is `logTasks` less its entry in `logTasksWith`: its inverse document frequency. */
export class Rarity {
  readonly #tasksWith = new Column();
  readonly logTasksWith = new Column();
  #tasks = 0;

  get logTasks(): number {
    return Math.log(this.#tasks + UNSEEN_TASKS);
  }

  /** Counts one task's vectors in, or out again. */
  count(vectors: Vector[], change: 1 | -1): void {
    this.#tasks += change;
    for (const vector of vectors) {
      for (let at = 0; at < vector.length; at++) {
        const term = termOf(vector[at] as number);
        this.logTasksWith.set(term, Math.log(this.#tasksWith.add(term, change) + change));
      }
    }
  }
}
