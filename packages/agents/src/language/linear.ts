import { tokenize } from "./words.ts";

/** Features that are present, in groups whose members share one value. */
export type Features = { names: string[]; value: number }[];

export interface LinearModel {
  /** Includes the cut-off, so that a positive margin means yes. */
  bias: number;
  weights: ReadonlyMap<string, number>;
}

export function linearModel({ bias, weights }: { bias: number; weights: Record<string, number> }): LinearModel {
  return { bias, weights: new Map(Object.entries(weights)) };
}

export function margin({ bias, weights }: LinearModel, features: Features): number {
  let sum = bias;
  for (const { names, value } of features) {
    for (const name of names) sum += (weights.get(name) ?? 0) * value;
  }
  return sum;
}

/** A group that has the same length, as a vector, however many words it holds. */
export function bag(names: string[], length: number): Features[number] {
  const distinct = [...new Set(names)];
  return { names: distinct, value: length / Math.sqrt(distinct.length || 1) };
}

/** A text's tokens in lower case, with every number as 0. */
export function featureTokens(text: string): string[] {
  return tokenize(text.toLowerCase().replace(/\d+/g, "0"));
}

/** Every run of `size` neighbours, the start and the end of the sentence among them. */
export function grams(words: string[], size: number): string[] {
  const padded = ["^", ...words, "$"];
  let runs = padded;
  for (let length = 1; length < size; length++)
    runs = runs.slice(0, -1).map((run, at) => `${run} ${padded[at + length]}`);
  return runs;
}

/** Each word with each of the `reach` words after it, across those between them. */
export function orderedPairs(words: string[], reach: number): string[] {
  const pairs: string[] = [];
  words.forEach((word, at) => {
    for (const later of words.slice(at + 1, at + 1 + reach)) pairs.push(`${word}>${later}`);
  });
  return pairs;
}
