import type { Probe } from "./probe.ts";
import { Column, FIRST_WORD, termOf, type Vector, weightOf } from "./vectors.ts";

/** A word that is in more tasks than this forgets the older half. It is too common to single one out. */
const LONGEST_LIST = 4096;
/** The most postings that one search reads, whatever the size of the store. */
const POSTINGS_READ = 1500;
const FEWEST_WORTH_READING = 6;
/** A task can be found by this many of its words, taken from its start. */
const WORDS_POSTED = 64;

/** A posting is a task's id times 256, plus the word's share of that task. A shift would overflow for large ids. */
const idOf = (posting: number): number => (posting / 256) | 0;

/** The index of the first posting of task `id` or a later one. Most tasks asked about are near the end. */
function placeOf(list: number[], id: number): number {
  let high = list.length;
  let low = high - 1;
  for (let step = 2; low >= 0 && idOf(list[low] as number) >= id; step *= 2) {
    high = low;
    low -= step;
  }
  low = Math.max(low + 1, 0);
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (idOf(list[middle] as number) < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For each word, the tasks that have it, in order of id. */
export class Postings {
  readonly #lists: (number[] | undefined)[] = [];
  readonly #sums = new Column();

  add(id: number, vector: Vector): void {
    let squares = 0;
    for (let at = 0; at < vector.length; at++) squares += weightOf(vector[at] as number) ** 2;
    const scale = 0xfe / Math.sqrt(squares);
    for (let at = 0; at < vector.length && at < WORDS_POSTED; at++) {
      const packed = vector[at] as number;
      this.#insert(termOf(packed) - FIRST_WORD, id * 256 + Math.ceil(weightOf(packed) * scale));
    }
  }

  remove(id: number, vector: Vector): void {
    for (const packed of vector.subarray(0, WORDS_POSTED)) {
      const list = this.#lists[termOf(packed) - FIRST_WORD] ?? [];
      const place = placeOf(list, id);
      if (place < list.length && idOf(list[place] as number) === id) list.splice(place, 1);
    }
  }

  /**
   * Visits tasks before `id` that share words with `vector`, each with a rough likeness. The rarer a word, the
   * further back its list is read.
   */
  search(id: number, vector: Vector, probe: Probe, visit: (other: number, likeness: number) => void): void {
    const sums = this.#sums.upTo(id);
    const found: number[] = [];
    for (let at = 0; at < vector.length; at++) {
      const packed = vector[at] as number;
      const importance = probe.importance(termOf(packed));
      const depth = Math.floor(importance * POSTINGS_READ);
      const list = depth >= FEWEST_WORTH_READING && this.#lists[termOf(packed) - FIRST_WORD];
      if (!list) continue;
      const end = placeOf(list, id);
      const worth = importance / weightOf(packed);
      for (let place = Math.max(0, end - depth); place < end; place++) {
        const posting = list[place] as number;
        const other = idOf(posting);
        const sum = sums[other] as number;
        if (sum === 0) found.push(other);
        sums[other] = sum + worth * weightOf(posting);
      }
    }
    for (const other of found) {
      visit(other, sums[other] as number);
      sums[other] = 0;
    }
  }

  #insert(word: number, posting: number): void {
    while (this.#lists.length <= word) this.#lists.push(undefined);
    const list = this.#lists[word];
    if (!list) {
      this.#lists[word] = [posting];
      return;
    }
    if (list.length >= LONGEST_LIST) list.splice(0, LONGEST_LIST / 2);
    const place = placeOf(list, idOf(posting));
    if (place === list.length) list.push(posting);
    else list.splice(place, 0, posting);
  }
}
