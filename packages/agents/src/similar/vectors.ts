import { LONGEST_COPY, words } from "../language/words.ts";

/** All that was chosen by measuring recall. `bench/judgement/duplicates.ts` checks the choice across trackers. */
export interface Parameters {
  /** A word in the title counts as this many at the start of the text. */
  titleWeight: number;
  /** A word this far into the text counts half. */
  halfWeightAt: number;
  /** The share of the likeness that comes from the titles' spelling, and not from words. */
  spellingShare: number;
  /** The score of two tasks falls with the fourth root of the time between them, counted in spans of this length. */
  spanDays: number;
}

export const defaultParameters: Parameters = { titleWeight: 3, halfWeightAt: 50, spellingShare: 0.25, spanDays: 7 };

/** A number for each small whole number, 0 until it is set. */
export class Column {
  #values = new Float32Array(1024);

  get(at: number): number {
    return at < this.#values.length ? (this.#values[at] as number) : 0;
  }

  set(at: number, value: number): void {
    this.upTo(at)[at] = value;
  }

  /** Returns the value that was there before. */
  add(at: number, amount: number): number {
    const before = this.get(at);
    this.set(at, before + amount);
    return before;
  }

  /** Returns the value, and leaves 0. */
  take(at: number): number {
    const value = this.get(at);
    this.set(at, 0);
    return value;
  }

  /** The values themselves, with room up to `last`, for a loop that cannot afford a call for each. */
  upTo(last: number): Float32Array {
    if (last < this.#values.length) return this.#values;
    const values = new Float32Array(2 * last);
    values.set(this.#values);
    this.#values = values;
    return values;
  }
}

/** Words are numbered from here. The terms below it stand for runs of three characters. */
export const FIRST_WORD = 1 << 14;

const SLOT_BITS = 16;
/** A slot holds a run's checksum, how many terms it comes to, and those terms. */
const SLOT = 8;
const MOST_IN_SLOT = SLOT - 2;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLetter = (code: number): boolean => ((code | 32) >= 97 && (code | 32) <= 122) || code > 127;
const FULL_STOP = 46;

/** Gives each word a number. */
export class Vocabulary {
  readonly #numbers = new Map<string, number>();
  /** Recent runs of letters and digits, by hash. Most of a text is found here without making a single string. */
  readonly #recent = new Int32Array(SLOT << SLOT_BITS);

  #numberOf(word: string): number {
    const key = word.slice(0, LONGEST_COPY);
    const known = this.#numbers.get(key);
    if (known !== undefined) return known;
    const term = FIRST_WORD + this.#numbers.size;
    this.#numbers.set(key, term);
    return term;
  }

  /** The numbers of `words(text)`. It stops once it has `enough`. */
  numbersOf(text: string, enough: number): number[] {
    const terms: number[] = [];
    for (let start = 0; start < text.length && terms.length < enough; start++) {
      let end = start;
      let checksum = 1;
      let hash = 0;
      for (; end < text.length; end++) {
        const code = text.charCodeAt(end);
        if (!isLetter(code) && !isDigit(code) && !(code === FULL_STOP && isDigit(text.charCodeAt(end + 1)))) break;
        checksum = Math.imul(checksum ^ code, 0x01000193);
        hash = Math.imul(hash + code, 0x9e3779b1);
      }
      if (end === start) continue;
      const slot = (hash >>> (32 - SLOT_BITS)) * SLOT;
      if (this.#recent[slot] === checksum) this.#recall(slot, terms);
      else terms.push(...this.#learn(text.slice(start, end), slot, checksum));
      start = end;
    }
    return terms;
  }

  #recall(slot: number, terms: number[]): void {
    const end = slot + 2 + (this.#recent[slot + 1] as number);
    for (let at = slot + 2; at < end; at++) terms.push(this.#recent[at] as number);
  }

  #learn(run: string, slot: number, checksum: number): number[] {
    const terms = words(run).map((word) => this.#numberOf(word));
    if (terms.length <= MOST_IN_SLOT) this.#recent.set([checksum, terms.length, ...terms], slot);
    return terms;
  }
}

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
