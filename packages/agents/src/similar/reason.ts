import { Column } from "./column.ts";
import type { Probe } from "./probe.ts";
import { termOf, type Vector } from "./vectors.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { parts, wordsOfPart } from "./words.ts";

const WORDS_NAMED = 3;
/** Each gets a bit of one number. */
const WORDS_CONSIDERED = 30;

/** Says why other tasks are like one task, by the most telling words of its title that they have too. */
export class Reasons {
  readonly #vocabulary: Vocabulary;
  readonly #bits = new Column();
  #telling: [term: number, written: string][] = [];

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  load(title: string, probe: Probe): void {
    for (const [term] of this.#telling) this.#bits.set(term, 0);
    const written = new Map<number, string>();
    for (const part of parts(title)) {
      const found = wordsOfPart(part);
      for (const word of found) written.set(this.#vocabulary.numberOf(word), found.length === 1 ? part : word);
    }
    this.#telling = [...written]
      .sort(([a], [b]) => probe.importance(b) - probe.importance(a))
      .slice(0, WORDS_CONSIDERED);
    for (const [place, [term]] of this.#telling.entries()) this.#bits.set(term, 1 << place);
  }

  for(other: Vector): string {
    let shared = 0;
    for (let at = 0; at < other.length; at++) shared |= this.#bits.get(termOf(other[at] as number));
    if (shared === 0) return "similar wording";
    const named = this.#telling.filter((_, place) => shared & (1 << place)).slice(0, WORDS_NAMED);
    return `both mention ${named.map(([, word]) => word).join(", ")}`;
  }
}
