import { bag, type Features, featureTokens, grams } from "../../language/linear.ts";
import type { Utterance } from "../turns.ts";

/** Work is handed out towards the end: within these shares of the meeting. */
const CLOSING = [0.02, 0.05, 0.1, 0.2, 0.35];
const LENGTHS = [4, 6, 10, 16];

/** Calls `use` with the features of each utterance. One too short to hold an action, such as "Yeah", gives nothing. */
export function speechFeatures<T>(utterances: Utterance[], use: (features: Features) => T): (T | undefined)[] {
  const spoken = utterances
    .map(({ speaker, text }, at) => ({ at, speaker, words: featureTokens(text).filter((word) => word !== ",") }))
    .filter(({ words }) => words.length >= 2);
  const chair = spoken[3]?.speaker;
  const wordsOf = (from: number, to: number, mark: string): string[] =>
    spoken.slice(Math.max(0, from), to).flatMap(({ words }) => words.map((word) => mark + word));
  const results = new Array<T | undefined>(utterances.length);
  spoken.forEach(({ at, speaker, words }, index) => {
    const remaining = 1 - index / spoken.length;
    const neighbours = spoken.slice(Math.max(0, index - 4), index + 5);
    const shape = [
      ...CLOSING.filter((share) => remaining < share).map((share) => `closing=${share}`),
      ...LENGTHS.filter((length) => words.length >= length).map((length) => `length=${length}`),
      ...(speaker === chair ? ["speaker=chair"] : []),
    ];
    results[at] = use([
      bag([...words, ...grams(words, 2)], 1),
      bag(wordsOf(index - 2, index, "<"), 0.4),
      bag(wordsOf(index + 1, index + 3, ">"), 0.4),
      { names: shape, value: 0.4 },
      { names: ["speaker=holds floor"], value: 0.05 * neighbours.filter((other) => other.speaker === speaker).length },
    ]);
  });
  return results;
}
