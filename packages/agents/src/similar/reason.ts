import { type Terms, termOf, type Vector } from "./terms.ts";
import { parts, wordsOfPart } from "./words.ts";

const WORDS_NAMED = 3;

/** Says why another task is like the one with this title, by the title's most telling words that both have. */
export function reasonsFor(
  title: string,
  terms: Terms,
  importance: (term: number) => number,
): (other: Vector) => string {
  const written = new Map<number, string>();
  for (const part of parts(title)) {
    const found = wordsOfPart(part);
    for (const word of found) written.set(terms.numberOf(word), found.length === 1 ? part : word);
  }
  const telling = [...written].sort(([a], [b]) => importance(b) - importance(a));

  return (other) => {
    const shared: string[] = [];
    for (const [term, word] of telling) {
      if (has(other, term) && shared.push(word) === WORDS_NAMED) break;
    }
    return shared.length > 0 ? `both mention ${shared.join(", ")}` : "their descriptions share words";
  };
}

function has(vector: Vector, term: number): boolean {
  for (let at = 0; at < vector.length; at++) if (termOf(vector[at] as number) === term) return true;
  return false;
}
