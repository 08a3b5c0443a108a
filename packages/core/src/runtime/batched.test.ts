import { setImmediate as nextTurn } from "node:timers/promises";
import { range, sum } from "es-toolkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { batched } from "./batched.ts";

test("a call never joins a batch that has begun, and each gets its own result", async () => {
  const batches = [];
  const late = [];
  const double = batched(async (numbers) => {
    if (batches.push(numbers) === 1) late.push(double(3), double(4));
    return numbers.map((number) => number * 2);
  });
  expect(await Promise.all([double(1), double(2)])).toEqual([2, 4]);
  expect(await Promise.all(late)).toEqual([6, 8]);
  expect(batches).toEqual([
    [1, 2],
    [3, 4],
  ]);
});

test("a batch is bounded in calls and in bytes", async () => {
  const sizeOfBatch = batched(
    async (sizes) => sizes.map(() => sizes.length),
    (size) => size,
  );
  expect(await Promise.all([2 ** 23, 2 ** 19, 2 ** 19, 1].map(sizeOfBatch))).toEqual([1, 2, 2, 1]);
  expect(new Set(await Promise.all(range(130).map(sizeOfBatch)))).toEqual(new Set([100, 30]));
});

test("a batch that fails refuses its own calls, and the next is served", async () => {
  const echo = batched(async (words) => (words.includes("bad") ? Promise.reject(new Error("refused")) : words));
  await expect(echo("bad")).rejects.toThrow("refused");
  expect(await echo("good")).toBe("good");
});

/** Counts the calls in each batch. Serving takes a millisecond, of a clock that only the test moves. */
function counting() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const sizes = [];
  const call = batched(async (items) => {
    sizes.push(items.length);
    await new Promise((resolve) => setTimeout(resolve, 1));
    return items;
  });
  const tick = () => nextTurn().then(() => nextTurn().then(() => vi.advanceTimersByTimeAsync(1)));
  return { sizes, call, tick };
}

test("a steady flood comes to share batches, and its last call is served", async () => {
  const { sizes, call, tick } = counting();
  for (const moment of range(300)) {
    if (moment < 280) void call(moment);
    if (moment < 280) void nextTurn().then(nextTurn).then(call);
    await tick();
  }
  expect(sum(sizes)).toBe(560);
  expect(sizes.length).toBeLessThan(60);
});

test.each([1, 3, 40])("%i callers who each wait for their answer are never kept waiting", async (callers) => {
  const { sizes, call, tick } = counting();
  for (const _ of range(callers)) void range(20).reduce((earlier) => earlier.then(call), Promise.resolve());
  for (const _ of range(21)) await tick();
  expect(sum(sizes)).toBe(20 * callers);
});
