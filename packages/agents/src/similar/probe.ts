import { Column } from "./column.ts";
import { type Terms, termOf, type Vector } from "./terms.ts";

/** One vector at a time, spread out by term, so that comparing another with it takes one pass over the other. */
export class Probe {
  readonly #terms: Terms;
  readonly #strengths = new Column();
  #vector: Vector = new Uint32Array();
  #squares = 0;

  constructor(terms: Terms) {
    this.#terms = terms;
  }

  load(vector: Vector): void {
    for (let at = 0; at < this.#vector.length; at++) this.#strengths.set(termOf(this.#vector[at] as number), 0);
    this.#vector = vector;
    this.#squares = 0;
    for (let at = 0; at < vector.length; at++) {
      const packed = vector[at] as number;
      const strength = this.#terms.strength(packed);
      this.#strengths.set(termOf(packed), strength);
      this.#squares += strength * strength;
    }
  }

  /** A term's share of the loaded vector. The shares add up to 1. */
  importance(term: number): number {
    return this.#strengths.get(term) ** 2 / this.#squares;
  }

  cosine(other: Vector): number {
    let product = 0;
    let squares = 0;
    for (let at = 0; at < other.length; at++) {
      const packed = other[at] as number;
      const strength = this.#terms.strength(packed);
      product += strength * this.#strengths.get(termOf(packed));
      squares += strength * strength;
    }
    return product === 0 ? 0 : product / Math.sqrt(squares * this.#squares);
  }
}
