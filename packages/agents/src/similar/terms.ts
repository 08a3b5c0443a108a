import { Column } from "./column.ts";
import type { Parameters } from "./parameters.ts";
import { LONGEST_COPY, words } from "./words.ts";

/** Terms with their weights, each pair packed into one number. */
export type Vector = Uint32Array;

export const termOf = (packed: number): number => packed >>> 8;
export const weightOf = (packed: number): number => packed & 0xff;

/** Runs of three characters are hashed to the terms below this number. Words are numbered from it. */
const FIRST_WORD = 1 << 15;
/** A weight is kept as a byte, in steps of 1/32. */
const WEIGHT_STEPS = 32;
/** Makes up for the chance that rules a small store, where a word in two tasks of three may still be rare. */
const UNSEEN_TASKS = 20;

/** Numbers the terms of all tasks, and knows how rare each one is. */
export class Terms {
  readonly #numbers = new Map<string, number>();
  readonly #tasksWith = new Column();
  readonly #logTasksWith = new Column();
  readonly #counts = new Column();
  #tasks = 0;
  #logTasks = 0;

  numberOf(word: string): number {
    const key = word.length > LONGEST_COPY ? word.slice(0, LONGEST_COPY) : word;
    const known = this.#numbers.get(key);
    if (known !== undefined) return known;
    const term = FIRST_WORD + this.#numbers.size;
    this.#numbers.set(key, term);
    return term;
  }

  /** A report says what is wrong first and pastes its logs after, so early words count for more. */
  wordVector(title: string, text: string, { titleWeight, halfWeightAt }: Parameters): Vector {
    const terms: number[] = [];
    for (const word of words(title)) this.#tally(terms, this.numberOf(word), titleWeight);
    let position = 0;
    for (const word of words(text)) this.#tally(terms, this.numberOf(word), 1 / (1 + position++ / halfWeightAt));
    return this.#pack(terms);
  }

  /** Runs of three characters match across typos, word forms and "log in" against "login". */
  spellingVector(title: string): Vector {
    const padded = ` ${title.toLowerCase()} `;
    const terms: number[] = [];
    for (let at = 2; at < padded.length; at++) {
      const hash = padded.charCodeAt(at - 2) * 1369 + padded.charCodeAt(at - 1) * 37 + padded.charCodeAt(at);
      this.#tally(terms, hash % FIRST_WORD, 1);
    }
    return this.#pack(terms);
  }

  /** Counts one task's vectors in, or out again. */
  count(vectors: Vector[], change: 1 | -1): void {
    this.#tasks += change;
    this.#logTasks = Math.log(this.#tasks + UNSEEN_TASKS);
    for (const vector of vectors) {
      for (let at = 0; at < vector.length; at++) {
        const term = termOf(vector[at] as number);
        this.#logTasksWith.set(term, Math.log(this.#tasksWith.add(term, change) + change));
      }
    }
  }

  /** A term's weight in its task, times its rarity in the store. */
  strength(packed: number): number {
    return weightOf(packed) * (this.#logTasks - this.#logTasksWith.get(termOf(packed)));
  }

  #tally(terms: number[], term: number, amount: number): void {
    if (this.#counts.add(term, amount) === 0) terms.push(term);
  }

  #pack(terms: number[]): Vector {
    const vector = new Uint32Array(terms.length);
    terms.forEach((term, at) => {
      const count = this.#counts.take(term);
      const damped = count > 1 ? 1 + Math.log(count) : count;
      vector[at] = (term << 8) | Math.min(0xff, Math.ceil(damped * WEIGHT_STEPS));
    });
    return vector;
  }
}
