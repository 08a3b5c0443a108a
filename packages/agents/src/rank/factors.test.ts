import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { factors } from "./factors.ts";

const manual = readFileSync(new URL("../../../../docs/rank.md", import.meta.url), "utf8").split("\n");

test.each(factors)("the manual has the weight and the scores of $name", ({ name, weight, levels, otherwise }) => {
  const row = manual.find((line) => line.startsWith(`| \`${name}\` | ${weight} |`));
  const scores = [...levels, otherwise].map(({ score }) => score).filter((score) => typeof score === "number");
  expect(row.match(/\d+(?:\.\d+)?/g).map(Number)).toEqual(expect.arrayContaining(scores));
});
