import { median, range } from "es-toolkit";
import type { Rig } from "./rig.ts";

/** Yields the lines to print. */
export type Measure = (rig: Rig) => AsyncIterable<string>;

type Work = (turn: number) => Promise<unknown>;

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function perSecond(count: number, work: () => unknown): Promise<number> {
  return (count / (await milliseconds(work))) * 1000;
}

/** The median time of each. They take turns, so that all meet the same noise, and a fifth more turns warm them up. */
export async function medians<const Works extends Work[]>(
  turns: number,
  works: Works,
): Promise<{ [Place in keyof Works]: number }> {
  const timed = works.map((work) => ({ work, times: [] as number[] }));
  for (const turn of range(Math.ceil(turns * 1.2))) {
    for (const { work, times } of timed) times.push(await milliseconds(() => work(turn)));
  }
  return timed.map(({ times }) => median(times.slice(-turns))) as never;
}

export function percentile95(times: number[]): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1] ?? Number.NaN;
}

/** Does the work `count` times, with so many under way at any moment. */
export async function concurrently(atOnce: number, count: number, work: Work): Promise<void> {
  const turns = range(count).values();
  await Promise.all(
    range(atOnce).map(async () => {
      for (const turn of turns) await work(turn);
    }),
  );
}

/** A tag for a line of results, which rounds its numbers. */
export function line(words: TemplateStringsArray, ...values: (number | string)[]): string {
  const shown = values.map((value) => value.toLocaleString("en", { maximumSignificantDigits: 3 }));
  return String.raw({ raw: words }, ...shown);
}
