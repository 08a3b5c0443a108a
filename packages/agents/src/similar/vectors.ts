import { Column } from "./column.ts";
import type { Parameters } from "./parameters.ts";
import { FIRST_WORD, Vocabulary } from "./vocabulary.ts";

/** Terms with their weights, each pair packed into one number. */
export type Vector = Uint32Array;

export const termOf = (packed: number): number => packed >>> 8;
export const weightOf = (packed: number): number => packed & 0xff;

const WORDS_READ = 150;
/** A weight is kept as a byte, in steps of 1/32. */
const WEIGHT_STEPS = 32;

/** Turns texts into vectors. */
export class Vectors {
  readonly vocabulary = new Vocabulary();
  readonly #counts = new Column();

  /** A report says what is wrong first and pastes its logs after, so early words count for more. */
  wordVector(title: string, text: string, { titleWeight, halfWeightAt }: Parameters): Vector {
    const terms: number[] = [];
    for (const term of this.vocabulary.numbersOf(title, WORDS_READ)) this.#tally(terms, term, titleWeight);
    let position = 0;
    for (const term of this.vocabulary.numbersOf(text, WORDS_READ))
      this.#tally(terms, term, 1 / (1 + position++ / halfWeightAt));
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
