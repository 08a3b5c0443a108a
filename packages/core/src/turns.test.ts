import { expect, test } from "vitest";
import { mapInTurns } from "./turns.ts";

function slowly(work) {
  return (item) => {
    for (const end = performance.now() + 2; performance.now() < end; );
    return work(item);
  };
}

test("the results keep their order", async () => {
  const tenfold = slowly((item) => item * 10);
  expect(await mapInTurns([1, 2, 3], tenfold)).toEqual([10, 20, 30]);
});

test("however many loops there are, other work runs between any two of their slow items", async () => {
  let [turn, isOver] = [0, false];
  const count = () => isOver || (++turn && setImmediate(count));
  count();
  const turnOfItem = slowly(() => turn);
  const loops = await Promise.all([1, 2, 3].map(() => mapInTurns([1, 2, 3], turnOfItem)));
  isOver = true;
  expect(new Set(loops.flatMap((turns) => turns.slice(1))).size).toBe(6);
});
