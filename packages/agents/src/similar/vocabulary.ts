import { LONGEST_COPY, words } from "../language/words.ts";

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
