import { expect, test } from "vitest";
import { liftPrerequisites } from "./prerequisites.ts";

function lift(own, edges, outside = []) {
  const scores = new Map(own.map((score, at) => [at + 1, { score, reasons: ["own"] }]));
  const links = edges.map(([task, other]) => ({ task, other }));
  return [...liftPrerequisites(scores, links, new Map(outside)).values()].map(({ score, reasons }) =>
    [score, ...reasons].join(", "),
  );
}

test("a chain of prerequisites rises to its best dependent, which gains nothing", () => {
  expect(
    lift(
      [9, 3, 2, 6],
      [
        [4, 3],
        [2, 3],
        [1, 2],
      ],
    ),
  ).toEqual(["9, own", "9, MU-1 waits for it, own", "9, MU-2 waits for it, own", "6, own"]);
});

test("a prerequisite that scores higher is left alone", () => {
  expect(lift([3, 8], [[1, 2]])).toEqual(["3, own", "8, own"]);
});

test("a dependent outside the batch lifts too", () => {
  expect(lift([3], [[40, 1]], [[40, 7]])).toEqual(["7, MU-40 waits for it, own"]);
});

test("a cycle ends at its best score", () => {
  expect(
    lift(
      [3, 8],
      [
        [1, 2],
        [2, 1],
      ],
    ),
  ).toEqual(["8, MU-2 waits for it, own", "8, own"]);
});

test("a very long chain is lifted to its end", () => {
  const own = Array.from({ length: 20_000 }, (_, at) => (at === 0 ? 9 : 1));
  const edges = own.slice(1).map((_, at) => [at + 1, at + 2]);
  expect(lift(own, edges).at(-1)).toBe("9, MU-19999 waits for it, own");
});
