import { expect, test } from "vitest";
import { mapInTurns } from "./turns.ts";

test("other work runs between slow items, and the results keep their order", async () => {
  const seen = [];
  setImmediate(() => seen.push("other"));
  const results = await mapInTurns([1, 2], (item) => {
    for (const end = performance.now() + 2; performance.now() < end; );
    seen.push(item);
    return item * 10;
  });
  expect(results).toEqual([10, 20]);
  expect(seen.indexOf("other")).toBeLessThan(seen.indexOf(2));
  expect(seen).toHaveLength(3);
});
