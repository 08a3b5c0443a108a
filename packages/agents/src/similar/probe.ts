import { Column } from "./column.ts";
import type { Rarity } from "./rarity.ts";
import { termOf, type Vector, weightOf } from "./vectors.ts";

/** One vector at a time, spread out by term, so that comparing another with it takes one pass over the other. */
export class Probe {
  readonly #rarity: Rarity;
  /** Each term's weight times its rarity. */
  readonly #strengths = new Column();
  #vector: Vector = new Uint32Array();
  #squares = 0;

  constructor(rarity: Rarity) {
    this.#rarity = rarity;
  }

  load(vector: Vector): void {
    const { logTasks, logTasksWith } = this.#rarity;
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
    const { logTasks } = this.#rarity;
    const logTasksWith = this.#rarity.logTasksWith.upTo(0);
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
