import assert from "node:assert/strict";
import { readDelivery } from "@muster/connectors";
import type { IncomingSignal, Reading } from "@muster/schema";
import { splitPaths } from "@muster/sources";
import type { Entry } from "./expected.ts";

/** Far from every sample's own zone, so that a time that wrongly falls back on it shows. */
export const ZONE = "Pacific/Chatham";

export interface Sample extends Entry {
  reading: Reading;
  signals: IncomingSignal[];
  /** The file's first signal. Asking for it fails if there is none. */
  first: IncomingSignal;
  facts: Map<string, unknown>;
}

/** Compares one fact with what was read, and throws if they differ. */
export type Check = (expected: never, sample: Sample) => void;

/** `null` stands for a fact about the file's wrapping, which no signal holds. */
export type Checks = Record<string, Check | null>;

export async function readPath(path: string): Promise<Reading> {
  const readings: Reading[] = [];
  for await (const part of splitPaths([path])) readings.push(await readDelivery(part, { zone: ZONE }));
  return {
    signals: readings.flatMap(({ signals }) => signals),
    members: readings.flatMap(({ members }) => members),
    rejects: readings.flatMap(({ rejects }) => rejects),
    warnings: readings.flatMap(({ warnings }) => warnings),
  };
}

/** A check that what `find` gives equals the fact, once `convert` has put that in Muster's terms. */
export function equal<Fact>(find: (sample: Sample) => unknown, convert = (fact: Fact): unknown => fact): Check {
  return (expected: Fact, sample: Sample) => assert.deepEqual(find(sample), convert(expected));
}

export function squeezed(text: string): string {
  return text.replace(/\s+/g, "");
}

/** Long texts are cut short in EXPECTED.md, and white space is not compared. */
export function assertBegins(text: string | undefined, beginning: string): void {
  assert.equal(squeezed(text ?? "").slice(0, squeezed(beginning).length), squeezed(beginning));
}

export function instant(time: string): string {
  return new Date(time).toISOString();
}
