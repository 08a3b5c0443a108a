import { setImmediate as nextTurn } from "node:timers/promises";

const LONGEST_TURN = 1;

/** A `map` that lets the rest of the process run every millisecond, so that an import holds up no alert and no lock. */
export async function mapInTurns<Item, Result>(items: Item[], work: (item: Item) => Result): Promise<Result[]> {
  const results: Result[] = [];
  let began = performance.now();
  for (const item of items) {
    if (performance.now() - began > LONGEST_TURN) began = await nextTurn().then(() => performance.now());
    results.push(work(item));
  }
  return results;
}
