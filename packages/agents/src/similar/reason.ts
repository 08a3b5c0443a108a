import { sumBy, uniqBy } from "es-toolkit";
import { tokenize } from "../language/words.ts";
import { Column } from "./column.ts";
import type { Probe } from "./probe.ts";
import { termOf, type Vector } from "./vectors.ts";
import type { Vocabulary } from "./vocabulary.ts";

const WORDS_NAMED = 3;
/** Each term of a title gets one bit of a number. */
const MOST_TERMS = 30;

/** Says why other tasks are like one task, by the most telling words of its title that they have too. */
export class Reasons {
  readonly #vocabulary: Vocabulary;
  readonly #bits = new Column();
  #terms: number[] = [];
  #telling: { word: string; mask: number; importance: number }[] = [];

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
    this.#telling = uniqBy(written, ({ mask }) => mask).sort((a, b) => b.importance - a.importance);
  }

  for(other: Vector): string {
    let shared = 0;
    for (let at = 0; at < other.length; at++) shared |= this.#bits.get(termOf(other[at] as number));
    const named = this.#telling.filter(({ mask }) => (shared & mask) === mask).slice(0, WORDS_NAMED);
    return named.length > 0 ? `both mention ${named.map(({ word }) => word).join(", ")}` : "similar wording";
  }

  #bitOf(term: number): number {
    if (this.#bits.get(term) === 0) this.#bits.set(term, 1 << this.#terms.push(term));
    return this.#bits.get(term);
  }
}
