import { setImmediate as nextTurn } from "node:timers/promises";

const LONGEST_TURN = 1;

let lastInLine = Promise.resolve();

/** Long loops share one line, so that however many there are, one turn of the event loop runs only one of them. */
function waitForTurn(): Promise<void> {
  lastInLine = lastInLine.then(() => nextTurn());
  return lastInLine;
}

/** A `map` that lets the rest of the process run every millisecond, so that an import holds up no alert and no lock. */
export async function mapInTurns<Item, Result>(items: Item[], work: (item: Item) => Result): Promise<Result[]> {
  const results: Result[] = [];
  let began = performance.now();
  for (const item of items) {
    if (performance.now() - began > LONGEST_TURN) began = await waitForTurn().then(() => performance.now());
    results.push(work(item));
  }
  return results;
}
