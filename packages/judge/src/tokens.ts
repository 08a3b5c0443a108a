import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { mean } from "es-toolkit";
import { LRUCache } from "lru-cache";

/** The encoder reads this many tokens of a text, with its marks for start and end. */
export const MOST_TOKENS = 64;
const [START, END] = [101, 102];

/** A link, a word with the marks that may stand inside a name or a number, or any other single mark. */
const WORD = /https?:\/\/\S+|[@#]?[\p{L}\p{N}]+(?:[._'@:-][\p{L}\p{N}]+)*|\S/gu;
const LONGEST_WORD = 40;

export interface Tokens {
  ids: number[];
  /** 0 for a later token of its word. Otherwise 1, or 2 for a capitalised word: the vocabulary is in lower case. */
  shapes: number[];
  /** Where each token's word starts and ends in the text. */
  bounds: [number, number][];
  /** It has several words, and the English vocabulary must spell them in many pieces. */
  isForeign: boolean;
}

export class Vocabulary {
  readonly #tokenizer: Tokenizer;
  readonly #words = new LRUCache<string, number[]>({ max: 50_000 });

  constructor(folder: string) {
    this.#tokenizer = new Tokenizer(JSON.parse(readFileSync(join(folder, "tokenizer.json"), "utf8")), {});
  }

  tokensOf(text: string): Tokens {
    const tokens: Omit<Tokens, "isForeign"> = { ids: [START], shapes: [0], bounds: [[0, 0]] };
    const pieces: number[] = [];
    for (const { 0: word, index } of text.matchAll(WORD)) {
      const ids = this.#idsOf(spelling(word));
      if (tokens.ids.length + ids.length >= MOST_TOKENS) break;
      if (/^\p{L}{2,}$/u.test(word)) pieces.push(ids.length);
      ids.forEach((id, at) => {
        tokens.ids.push(id);
        tokens.shapes.push(at > 0 ? 0 : 1 + Number(/^\p{Lu}/u.test(word)));
        tokens.bounds.push([index, index + word.length]);
      });
    }
    tokens.ids.push(END);
    tokens.shapes.push(0);
    tokens.bounds.push([0, 0]);
    return { ...tokens, isForeign: pieces.length >= 3 && mean(pieces) >= 3 };
  }

  #idsOf(word: string): number[] {
    const ids = this.#words.get(word) ?? this.#tokenizer.encode(word, { add_special_tokens: false }).ids;
    this.#words.set(word, ids);
    return ids;
  }
}

/** Of a link, only the last two parts of its path say what it is about. */
function spelling(word: string): string {
  if (!word.includes("://")) return word.slice(0, LONGEST_WORD);
  const path = word.split(/[?#]/, 1)[0]?.split("/").slice(3).filter(Boolean) ?? [];
  return `link ${path
    .slice(-2)
    .join(" ")
    .slice(-LONGEST_WORD / 2)}`;
}
