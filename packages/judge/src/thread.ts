// The program of the judge's thread, which alone loads the models.
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Comparison, Match, Verdict } from "@muster/schema/judge";
import type { Interpretation } from "@muster/schema/question";
import { shipped } from "@muster/schema/shipped";
import { mapValues, memoize } from "es-toolkit";
import { LRUCache } from "lru-cache";
import { type Encoded, Outputs, sigmoid } from "./outputs.ts";
import { interpretationOf, type QuestionScores } from "./question.ts";
import { Vocabulary } from "./tokens.ts";
import { verdictsOn } from "./verdicts.ts";
import type { Window } from "./windows.ts";

const { InferenceSession, Tensor }: typeof import("onnxruntime-node") = createRequire(import.meta.url)(shipped.runtime);

type Tensor = InstanceType<typeof Tensor>;

const MATCHES = 3;

const vocabulary = new Vocabulary(shipped.weights);
const sessionOf = memoize((model: string) =>
  InferenceSession.create(join(shipped.weights, `${model}.onnx`), { intraOpNumThreads: 1 }),
);

async function run<Name extends string>(model: string, inputs: Record<string, Tensor>): Promise<Record<Name, Tensor>> {
  return (await (await sessionOf(model)).run(inputs)) as Record<Name, Tensor>;
}

function floatsOf({ data }: Tensor): Float32Array {
  return data as Float32Array;
}

function matrixOf(rows: ArrayLike<number>[], type: "float32" | "int32" = "float32"): Tensor {
  const width = rows[0]?.length ?? 0;
  const data = new (type === "int32" ? Int32Array : Float32Array)(rows.length * width);
  for (const [at, row] of rows.entries()) data.set(row, at * width);
  return new Tensor(data as Float32Array, [rows.length, width]);
}

/** Each text is encoded alone, since 8-bit results depend on the batch. A conversation is read anew with each message. */
function cached<Value extends object>(compute: (text: string) => Promise<Value>): (text: string) => Promise<Value> {
  const cache = new LRUCache<string, Value>({ max: 4000, fetchMethod: compute, ignoreFetchAbort: true });
  return (text) => cache.forceFetch(text);
}

const encodePassage = cached(async (text): Promise<Encoded> => {
  const tokens = vocabulary.tokensOf(text);
  const { states, sketch } = await run<"states" | "sketch">("trunk", { ids: new Tensor("int32", tokens.ids) });
  const { vector, tags } = await run<"vector" | "tags">("passage", {
    states,
    shapes: new Tensor("int32", tokens.shapes),
  });
  return { ...tokens, vector: floatsOf(vector), sketch: floatsOf(sketch), tags: floatsOf(tags) };
});

const encodeGist = cached(async (text) => {
  const trunk = await run("trunk", { ids: new Tensor("int32", vocabulary.tokensOf(text).ids) });
  const { vector, calibration } = await run<"vector" | "calibration">("gist", trunk);
  return { vector: floatsOf(vector), calibration: floatsOf(calibration) };
});

export async function read(window: Window): Promise<Verdict[]> {
  const passages: Encoded[] = [];
  for (const text of window.texts) passages.push(await encodePassage(text));
  const { scores, pairs } = await run<"scores" | "pairs">("conversation", {
    vectors: matrixOf(passages.map(({ vector }) => vector)),
    sketches: matrixOf(passages.map(({ sketch }) => sketch)),
    facts: matrixOf(window.facts),
    places: matrixOf(window.places, "int32"),
  });
  return verdictsOn(window, new Outputs(passages, floatsOf(scores), floatsOf(pairs)));
}

function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] as number) * (b[at] as number);
  return total;
}

export async function interpret(question: string): Promise<Interpretation> {
  const tokens = vocabulary.tokensOf(question);
  const { states } = await run<"states">("trunk", { ids: new Tensor("int32", tokens.ids) });
  const scores = await run<keyof QuestionScores>("question", { states, shapes: new Tensor("int32", tokens.shapes) });
  return interpretationOf(question, tokens, mapValues(scores, floatsOf));
}

export async function likeness({ text, texts }: { text: string; texts: string[] }): Promise<number[]> {
  const { vector } = await encodeGist(text);
  const found: number[] = [];
  for (const other of texts) found.push(dot(vector, (await encodeGist(other)).vector));
  return found;
}

export async function match({
  comparisons,
  known,
}: {
  comparisons: Comparison[];
  known: string[];
}): Promise<Match[][]> {
  const vectors = new Map<number, Float32Array>();
  const matches: Match[][] = [];
  for (const { text, among } of comparisons) {
    for (const index of among)
      if (!vectors.has(index)) vectors.set(index, (await encodeGist(known[index] as string)).vector);
    const { vector, calibration } = await encodeGist(text);
    const [slope = 0, bias = 0] = calibration;
    const probabilityOf = (index: number): number =>
      sigmoid(slope * dot(vector, vectors.get(index) as Float32Array) + bias);
    const all = among.map((index) => ({ index, probability: probabilityOf(index) }));
    matches.push(all.sort((a, b) => b.probability - a.probability).slice(0, MATCHES));
  }
  return matches;
}
