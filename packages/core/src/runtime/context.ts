import { type Instant, type Interface, type Member, messageOf, runKey, type Scope } from "@muster/schema";
import { isDeadlock, isOutage, retryOnDeadlock } from "@muster/store/faults";
import type { Notifier } from "@muster/store/notifier";
import type { NewDelivery } from "@muster/store/queries/deliveries";
import type { MemberStore, Store } from "@muster/store/store";
import type { LRUCache } from "lru-cache";
import type { Log } from "../log.ts";
import type { Settings } from "../settings.ts";
import type { Admit } from "./admission.ts";
import type { Dispatcher } from "./dispatcher.ts";

export interface Caller {
  name: string;
  kind: Member["kind"];
  scope: Scope;
  /** The ids of the tokens that theirs was made with, and last its own. */
  tokens?: number[];
}

/** One process's hold on a team's Postgres and Redis. */
export interface Runtime {
  settings: Settings & { databaseUrl: string; redisUrl: string };
  log: Log;
  now(): Instant;
  /** Keeps its queues apart from those of another store on the same Redis. */
  queuePrefix: string;
  dispatcher: Dispatcher;
  admit: Admit;
  /** Nothing is remembered, so a revoked token stops at once. Requests that come together share one query. */
  callerOf(token: string): Promise<Caller | undefined>;
  /** Deliveries that arrive together, in no transaction, share one flush to disk. */
  intake(delivery: NewDelivery): Promise<void>;
  runEnded: Notifier;
  /** The texts of the task versions that were read last. One run has three agents read each. */
  taskTexts: LRUCache<string, string>;
  /** Notified after transactions, for those who follow the journal. */
  committed: Notifier;

  close(): Promise<void>;
}

/** Who is doing something to the store, when, and in which transaction. */
export interface Context {
  runtime: Runtime;
  /** Whatever it reads is what the actor may see. */
  store: MemberStore;

  now: Instant;
  /** Null for Muster itself. */
  actor: string | null;
  via: Interface;
  /** The run that this is a stage of. An import notifies nobody. */
  run?: { id: number; imported: boolean };
}

/** Of triage and background work, which read everyone's rows. */
export interface SystemContext extends Context {
  store: Store;
}

/** Runs `work` in the context's transaction, or else in a new one. */
export async function transact<Base extends Context, Result>(
  context: Base,
  work: (context: Base) => Promise<Result>,
): Promise<Result> {
  if (context.store.isInTransaction) return work(context);
  const result = await retryOnDeadlock(() => context.store.transaction((store) => work({ ...context, store })));
  context.runtime.committed.notifySoon();
  return result;
}

/** Within a transaction, does a batch at once. If that fails, it halves the batch until each bad item fails alone. */
export async function isolating<Base extends Context, Item, Result>(
  context: Base,
  items: Item[],
  work: (context: Base, items: Item[]) => Promise<Result>,
): Promise<{ results: Result[]; failures: { item: Item; cause: string }[] }> {
  if (!items.length) return { results: [], failures: [] };
  try {
    const result = await context.store.transaction((store) => work({ ...context, store }, items));
    return { results: [result], failures: [] };
  } catch (error) {
    if (isOutage(error) || isDeadlock(error)) throw error;
    if (items.length === 1) {
      context.runtime.log.error({ err: error, run_id: context.run && runKey(context.run.id) }, "set an item aside");
      return { results: [], failures: items.map((item) => ({ item, cause: messageOf(error) })) };
    }
    const first = await isolating(context, items.slice(0, items.length >> 1), work);
    const second = await isolating(context, items.slice(items.length >> 1), work);
    return { results: [...first.results, ...second.results], failures: [...first.failures, ...second.failures] };
  }
}
