import { setImmediate as nextTurn } from "node:timers/promises";
import type { NewDelivery } from "@muster/store/queries/deliveries";
import type { MemberStore } from "@muster/store/store";
import { chunk } from "es-toolkit";

const CALLS_IN_A_BATCH = 100;
const BYTES_IN_A_BATCH = 2 ** 20;
/** Each batch costs a round trip and maybe a flush to disk. So many calls share that cost well enough. */
const CALLS_AWAITED = 12;
const LONGEST_WAIT = 10;

/**
 * Serves calls in batches: a lone one at once, and all that come meanwhile in the next. No call joins a batch that
 * has begun, so its answer is never older than itself. `serve` gives a result for each item, in order.
 *
 * After a batch, the next waits briefly for as many calls as were just under way. A flood thus makes fewer batches, and
 * callers who each wait for their answer lose nothing, since that many are sure to come.
 */
export function batched<Item, Result>(
  serve: (items: Item[]) => Promise<Result[]>,
  bytesOf: (item: Item) => number = () => 0,
): (item: Item) => Promise<Result> {
  const waiting: ({ item: Item } & PromiseWithResolvers<Result>)[] = [];
  let isServing = false;
  let onCall = (): void => {};

  function untilWaiting(count: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, LONGEST_WAIT);
      onCall = () => {
        if (waiting.length < count) return;
        clearTimeout(timer);
        resolve();
      };
      onCall();
    });
  }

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
      await untilWaiting(Math.min(calls.length + waiting.length, CALLS_AWAITED));
    }
    isServing = false;
  }

  return (item) => {
    const call = { item, ...Promise.withResolvers<Result>() };
    waiting.push(call);
    if (isServing) onCall();
    else void serveWaiting();
    return call.promise;
  };
}

export async function insertDeliveries(store: MemberStore, deliveries: NewDelivery[]): Promise<never[]> {
  for (const some of chunk(deliveries, CALLS_IN_A_BATCH)) {
    const [rows, bytes] = [some.map(({ bytes: _, ...row }) => row), some.map(({ bytes }) => bytes)];
    await store.deliveries.insert(rows, bytes);
  }
  return [];
}
