import { Column } from "./column.ts";
import { termOf, type Vector, weightOf } from "./terms.ts";

/** A word that is in more tasks than this forgets the older half. It is too common to single one out. */
const LONGEST_LIST = 4096;
/** About how many postings one search reads, whatever the size of the store. */
const POSTINGS_READ = 4000;
const FEWEST_WORTH_READING = 8;
/** A posting is a task's id times this, plus the word's share of that task. */
const SHARES = 256;

/** The index in `list` of the first posting of task `id` or a later one. */
function placeOf(list: number[], id: number): number {
  let low = 0;
  let high = list.length;
  if (high === 0 || (list[high - 1] as number) < id * SHARES) return high;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((list[middle] as number) < id * SHARES) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For each word, the tasks that have it, in order of id. */
export class Postings {
  readonly #lists = new Map<number, number[]>();
  readonly #sums = new Column();

  add(id: number, vector: Vector): void {
    const length = Math.sqrt(vector.reduce((sum, packed) => sum + weightOf(packed) ** 2, 0));
    for (let at = 0; at < vector.length; at++) {
      const packed = vector[at] as number;
      this.#insert(termOf(packed), id, id * SHARES + Math.ceil((weightOf(packed) / length) * (SHARES - 2)));
    }
  }

  remove(id: number, vector: Vector): void {
    for (const packed of vector) {
      const list = this.#lists.get(termOf(packed)) ?? [];
      const place = placeOf(list, id);
      if (Math.floor((list[place] ?? -1) / SHARES) === id) list.splice(place, 1);
    }
  }

  /**
   * Visits tasks before `id` that share words with `vector`, each with a rough likeness. `importance` adds up to 1 over
   * the vector, and is the share of the reading that a word gets, from the latest task backwards.
   */
  search(
    id: number,
    vector: Vector,
    importance: (packed: number) => number,
    visit: (other: number, likeness: number) => void,
  ): void {
    const found: number[] = [];
    for (let at = 0; at < vector.length; at++) {
      const packed = vector[at] as number;
      const share = importance(packed);
      const depth = Math.floor(share * POSTINGS_READ);
      if (depth < FEWEST_WORTH_READING) continue;
      const list = this.#lists.get(termOf(packed)) ?? [];
      const end = placeOf(list, id);
      const worth = share / weightOf(packed);
      for (let place = Math.max(0, end - depth); place < end; place++) {
        const posting = list[place] as number;
        const other = Math.floor(posting / SHARES);
        if (this.#sums.add(other, worth * (posting - other * SHARES)) === 0) found.push(other);
      }
    }
    for (const other of found) visit(other, this.#sums.take(other));
  }

  #insert(term: number, id: number, posting: number): void {
    const list = this.#lists.get(term);
    if (!list) {
      this.#lists.set(term, [posting]);
      return;
    }
    if (list.length >= LONGEST_LIST) list.splice(0, LONGEST_LIST / 2);
    const place = placeOf(list, id);
    if (place === list.length) list.push(posting);
    else list.splice(place, 0, posting);
  }
}
