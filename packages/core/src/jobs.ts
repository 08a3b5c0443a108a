import { randomUUID } from "node:crypto";
import type { Instant } from "@muster/schema";
import type { Store } from "@muster/store/store";
import type { Runtime } from "./runtime/context.ts";
import { systemContext } from "./runtime/system.ts";
import type { SimilarTasks } from "./tasks/similar.ts";

const RENEW_EVERY = 3000;

/** The key of a row, which is all that a job carries. */
export type RowId = string | number;

/** What a background job may use of the worker that it runs in. */
export interface JobScope {
  runtime: Runtime;
  similar: SimilarTasks;
  /** Aborts when the worker is to stop. */
  stopping: AbortSignal;
}

export interface Job extends JobScope {
  /** A frozen job loses its row to a twin, so it must write only while the row has this lease. */
  lease: string;
  /** When the lease was asked for, by `performance.now`. */
  claimedAt: number;
}

/** One kind of background work. A row in Postgres says what is owed and when, and one job at a time holds that row. */
export interface JobKind<Row = unknown> {
  queue: string;
  /** How many may run at once in each worker. By default, none waits for another. */
  concurrency?: number;
  /** The store's topic that has the `leasing` queries of its table. */
  topic(store: Store): {
    due(now: Instant, limit: number): Promise<RowId[]>;
    claimIfDue(id: RowId, lease: string, now: Instant): Promise<Row | undefined>;
    renewIfHeld(id: RowId, lease: string): Promise<unknown>;
    releaseIfHeld(id: RowId, lease: string): Promise<unknown>;
  };
  /** Saves in the row how far it got, and after a failure when to try again, by `backOff`. */
  run(row: Row, job: Job): Promise<void>;
}

/** Does a row's work, unless that is no longer due or a twin is at it. If it throws, the row waits out its lease. */
export async function runJob(kind: JobKind, id: RowId, scope: JobScope): Promise<void> {
  const { runtime, stopping } = scope;
  const topic = kind.topic(systemContext(runtime, "sweep").store);
  const [lease, claimedAt] = [randomUUID(), performance.now()];
  const row = !stopping.aborted && (await topic.claimIfDue(id, lease, runtime.now()));
  if (!row) return;
  using _ = keepRenewing(() => topic.renewIfHeld(id, lease));
  await kind.run(row, { ...scope, lease, claimedAt });
  await topic.releaseIfHeld(id, lease);
  // More may be due: of this row, or of one that has waited for room.
  runtime.committed.notifySoon();
}

/** Renews a lease until it is disposed of. If the database is away for long, the lease expires. */
export function keepRenewing(renew: () => Promise<unknown>): Disposable {
  return setInterval(() => renew().catch(() => {}), RENEW_EVERY);
}
