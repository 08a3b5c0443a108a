import { setImmediate as nextTurn } from "node:timers/promises";

const CALLS_IN_A_BATCH = 100;
const BYTES_IN_A_BATCH = 2 ** 20;

/**
 * Serves calls in batches: a lone one at once, and all that come meanwhile in the next. No call joins a batch that
 * has begun, so its answer is never older than itself. `serve` gives a result for each item, in order.
 */
export function batched<Item, Result>(
  serve: (items: Item[]) => Promise<Result[]>,
  bytesOf: (item: Item) => number = () => 0,
): (item: Item) => Promise<Result> {
  const waiting: ({ item: Item } & PromiseWithResolvers<Result>)[] = [];
  let isServing = false;

  function takeBatch(): typeof waiting {
    let bytes = 0;
    const last = waiting.findIndex(({ item }, place) => {
      bytes += bytesOf(item);
      return bytes >= BYTES_IN_A_BATCH || place + 1 === CALLS_IN_A_BATCH;
    });
    return waiting.splice(0, last < 0 ? waiting.length : last + 1);
  }

  async function serveWaiting(): Promise<void> {
    for (isServing = true; waiting.length; ) {
      await nextTurn();
      const calls = takeBatch();
      try {
        const results = await serve(calls.map(({ item }) => item));
        for (const [place, { resolve }] of calls.entries()) resolve(results[place] as Result);
      } catch (error) {
        for (const { reject } of calls) reject(error);
      }
    }
    isServing = false;
  }

  return (item) => {
    const call = { item, ...Promise.withResolvers<Result>() };
    waiting.push(call);
    if (!isServing) void serveWaiting();
    return call.promise;
  };
}
