// Where each number stands in what the models give. It agrees with train/reader.py.
import { type Level, levels, ownerForms } from "@muster/schema/judge";
import { type TaskType, taskTypes } from "@muster/schema/vocabulary";
import { mean, range, sum } from "es-toolkit";
import type { Tokens } from "./tokens.ts";

export interface Encoded extends Tokens {
  vector: Float32Array;
  sketch: Float32Array;
  tags: Float32Array;
}

const [SCORES, PAIRS, TAGS] = [19, 5, 11];
const [WORK, LEVEL, TYPE, LEAD, ABSENT, ASIDE, OWNER_FORM, DISCUSSES] = [0, 3, 7, 14, 14, 18, 8, 4];
const SPANS = { phrase: 0, topic: 1, owner: 2, deadline: 3 };
const MOST_TOKENS_OF = { phrase: 28, topic: 14, owner: 10, deadline: 10 };

const UNREAD = 0.1;

export type Span = keyof typeof SPANS;

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function softmax(scores: number[]): number[] {
  const highest = Math.max(...scores);
  const weights = scores.map((score) => Math.exp(score - highest));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

export function placeOfHighest(values: number[]): number {
  return values.indexOf(Math.max(...values));
}

/** What the models make of one window. Passages go by their places in it. */
export class Outputs {
  readonly #passages: Encoded[];
  readonly #scores: Float32Array;
  readonly #pairs: Float32Array;

  constructor(passages: Encoded[], scores: Float32Array, pairs: Float32Array) {
    this.#passages = passages;
    this.#scores = scores;
    this.#pairs = pairs;
  }

  /** The probabilities that a passage tells of work, and of work that is still open. */
  work(passage: number): { any: number; open: number } {
    const [none = 1, open = 0] = this.#shares([passage], WORK, 3);
    // The models were taught English alone, and would only guess.
    return this.#passages[passage]?.isForeign ? { any: UNREAD, open: UNREAD } : { any: 1 - none, open };
  }

  levels(passages: number[]): Record<Level, number> {
    const shares = this.#shares(passages, LEVEL, levels.length);
    return Object.fromEntries(levels.map((level, at) => [level, shares[at]])) as Record<Level, number>;
  }

  type(passages: number[]): TaskType {
    return taskTypes[placeOfHighest(this.#shares(passages, TYPE, taskTypes.length))] as TaskType;
  }

  /** How well a passage would give its work's title, against the others that tell of it. */
  lead(passage: number): number {
    return this.#score(passage, LEAD);
  }

  same(a: number, b: number): number {
    return sigmoid((this.#pair(a, b, 0) + this.#pair(b, a, 0)) / 2);
  }

  /** For each group of passages that tell of some work, the probability that this passage discusses it. */
  discusses(passage: number, groups: number[][]): number[] {
    const stating = groups.flat();
    const [, ...shares] = softmax([
      this.#score(passage, ASIDE),
      ...stating.map((to) => this.#pair(passage, to, DISCUSSES)),
    ]);
    return groups.map((group) => sum(shares.splice(0, group.length)));
  }

  /** The passage that holds this part of the work that `passages` tell of, unless it is more likely that none does. */
  pointer(passages: number[], span: Exclude<Span, "phrase">): number | undefined {
    const places = range(this.#passages.length);
    const opinions = passages.map((from) =>
      softmax([this.#score(from, ABSENT + SPANS[span]), ...places.map((to) => this.#pair(from, to, SPANS[span]))]),
    );
    const [absent = 1, ...shares] = range(places.length + 1).map((at) => mean(opinions.map((it) => it[at] as number)));
    return absent < 0.5 ? placeOfHighest(shares) : undefined;
  }

  /** Where a span's whole words start and end in a passage's text. */
  words(passage: number, span: Span): { start: number; end: number; form: (typeof ownerForms)[number] } {
    const { tags, shapes, bounds } = this.#passages[passage] as Encoded;
    const tag = (token: number, at: number): number => tags[token * TAGS + at] as number;
    const words = range(shapes.length).filter((token) => shapes[token]);
    let best = { first: 0, last: 0, score: Number.NEGATIVE_INFINITY };
    for (const first of words) {
      for (const last of words.filter((token) => token >= first && token < first + MOST_TOKENS_OF[span])) {
        const score = tag(first, 2 * SPANS[span]) + tag(last, 2 * SPANS[span] + 1);
        if (score > best.score) best = { first, last, score };
      }
    }
    const form = ownerForms[placeOfHighest(ownerForms.map((_, at) => tag(best.first, OWNER_FORM + at)))] ?? "named";
    return { start: bounds[best.first]?.[0] ?? 0, end: bounds[best.last]?.[1] ?? 0, form };
  }

  #shares(passages: number[], from: number, count: number): number[] {
    return softmax(range(from, from + count).map((at) => mean(passages.map((passage) => this.#score(passage, at)))));
  }

  #score(passage: number, at: number): number {
    return this.#scores[passage * SCORES + at] as number;
  }

  #pair(from: number, to: number, at: number): number {
    return this.#pairs[(from * this.#passages.length + to) * PAIRS + at] as number;
  }
}
