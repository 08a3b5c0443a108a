import { range } from "es-toolkit";
import { expect, test } from "vitest";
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
