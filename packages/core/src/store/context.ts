import { type Instant, type Interface, messageOf, runKey } from "@muster/schema";
import { isTransaction, type Sql, type Transaction } from "./database.ts";
import { isCollision, isOutage } from "./faults.ts";
import type { Store } from "./store.ts";

/** Who is doing something to the store, when, and in which transaction. */
export interface Context {
  store: Store;
  sql: Sql;
  now: Instant;
  /** Null for Muster itself. */
  actor: string | null;
  via: Interface;
  /** The run that this is a stage of. An import notifies nobody. */
  run?: { id: number; imported: boolean };
}

export function systemContext(store: Store, via: "run" | "sweep"): Context {
  return { store, sql: store.pool, now: store.now(), actor: null, via };
}

const COLLISIONS_BORNE = 5;

/** Runs a whole transaction again if it deadlocks. */
export async function despiteCollisions<Result>(transaction: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await transaction();
    } catch (error) {
      if (!isCollision(error) || attempt > COLLISIONS_BORNE) throw error;
    }
  }
}

/** Runs `work` in the context's transaction, or else in a new one. */
export async function transact<Base extends Context, Result>(
  context: Base,
  work: (context: Base) => Promise<Result>,
): Promise<Result> {
  const { sql: pool } = context;
  if (isTransaction(pool)) return work(context);
  const result = await despiteCollisions(() => pool.begin((sql) => work({ ...context, sql })));
  context.store.committed.ringSoon();
  return result as Result;
}

export interface Isolated<Item, Result> {
  results: Result[];
  failures: { item: Item; cause: string }[];
}

/** Within a transaction, does a batch at once. If that fails, it halves the batch until each bad item fails alone. */
export async function isolating<Item, Result>(
  context: Context,
  items: Item[],
  work: (context: Context, items: Item[]) => Promise<Result>,
): Promise<Isolated<Item, Result>> {
  if (!items.length) return { results: [], failures: [] };
  try {
    const result = (await (context.sql as Transaction).savepoint((sql) => work({ ...context, sql }, items))) as Result;
    return { results: [result], failures: [] };
  } catch (error) {
    if (isOutage(error) || isCollision(error)) throw error;
    if (items.length === 1) {
      context.store.log.error({ err: error, run_id: context.run && runKey(context.run.id) }, "set an item aside");
      return { results: [], failures: items.map((item) => ({ item, cause: messageOf(error) })) };
    }
    const first = await isolating(context, items.slice(0, items.length >> 1), work);
    const second = await isolating(context, items.slice(items.length >> 1), work);
    return { results: [...first.results, ...second.results], failures: [...first.failures, ...second.failures] };
  }
}
