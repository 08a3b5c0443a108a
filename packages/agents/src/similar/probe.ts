import { sumBy, uniqBy } from "es-toolkit";
import { tokenize } from "../language/words.ts";
import { Column, termOf, type Vector, type Vocabulary, weightOf } from "./vectors.ts";

/** Steadies a small store, where a word that is in two tasks of three may still be a rare one. */
const UNSEEN_TASKS = 20;

/** A term's rarity is `logTasks` less its entry in `logTasksWith`: its inverse document frequency. */
export class Idf {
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

/** One vector at a time, spread out by term, so that comparing another with it takes one pass over the other. */
export class Probe {
  readonly #idf: Idf;
  /** Each term's weight times its rarity. */
  readonly #strengths = new Column();
  #vector: Vector = new Uint32Array();
  #squares = 0;

  constructor(idf: Idf) {
    this.#idf = idf;
  }

  load(vector: Vector): void {
    const { logTasks, logTasksWith } = this.#idf;
    for (let at = 0; at < this.#vector.length; at++) this.#strengths.set(termOf(this.#vector[at] as number), 0);
    this.#vector = vector;
    this.#squares = 0;
    for (let at = 0; at < vector.length; at++) {
      const packed = vector[at] as number;
      const strength = weightOf(packed) * (logTasks - logTasksWith.get(termOf(packed)));
      this.#strengths.set(termOf(packed), strength);
      this.#squares += strength * strength;
    }
  }

  /** A term's share of the loaded vector. The shares add up to 1. */
  importance(term: number): number {
    return this.#strengths.get(term) ** 2 / this.#squares;
  }

  cosine(other: Vector): number {
    const { logTasks } = this.#idf;
    const logTasksWith = this.#idf.logTasksWith.upTo(0);
    const strengths = this.#strengths.upTo(logTasksWith.length - 1);
    let product = 0;
    let squares = 0;
    for (let at = 0; at < other.length; at++) {
      const packed = other[at] as number;
      const term = termOf(packed);
      const strength = weightOf(packed) * (logTasks - (logTasksWith[term] as number));
      product += strength * (strengths[term] as number);
      squares += strength * strength;
    }
    return product === 0 ? 0 : product / Math.sqrt(squares * this.#squares);
  }
}

const WORDS_NAMED = 3;
/** Each term of a title gets one bit of a number. */
const MOST_TERMS = 30;

/** Says why other tasks are like one task, by the rarest words of its title that they have too. */
export class Reasons {
  readonly #vocabulary: Vocabulary;
  readonly #bits = new Column();
  #terms: number[] = [];
  #distinctive: { word: string; mask: number; importance: number }[] = [];

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  load(title: string, probe: Probe): void {
    for (const term of this.#terms) this.#bits.set(term, 0);
    this.#terms = [];
    const written = tokenize(title).flatMap((word) => {
      const terms = this.#vocabulary.numbersOf(word, MOST_TERMS);
      if (terms.length === 0 || this.#terms.length + terms.length > MOST_TERMS) return [];
      const mask = terms.reduce((bits, term) => bits | this.#bitOf(term), 0);
      return { word, mask, importance: sumBy(terms, (term) => probe.importance(term)) };
    });
    this.#distinctive = uniqBy(written, ({ mask }) => mask).sort((a, b) => b.importance - a.importance);
  }

  for(other: Vector): string {
    let shared = 0;
    for (let at = 0; at < other.length; at++) shared |= this.#bits.get(termOf(other[at] as number));
    const named = this.#distinctive.filter(({ mask }) => (shared & mask) === mask).slice(0, WORDS_NAMED);
    return named.length > 0 ? `both mention ${named.map(({ word }) => word).join(", ")}` : "similar wording";
  }

  #bitOf(term: number): number {
    if (this.#bits.get(term) === 0) this.#bits.set(term, 1 << this.#terms.push(term));
    return this.#bits.get(term);
  }
}
