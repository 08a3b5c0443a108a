import { type Instant, MusterError, toInstant } from "@muster/schema";
import { Database } from "@muster/store/database";
import type { Store } from "@muster/store/store";
import { uniq } from "es-toolkit";
import { LRUCache } from "lru-cache";
import { createLog } from "../log.ts";
import { hashToken } from "../secrets.ts";
import type { Settings } from "../settings.ts";
import { admission } from "./admission.ts";
import { batched, insertDeliveries } from "./batched.ts";
import type { Caller, Runtime } from "./context.ts";
import { Dispatcher } from "./dispatcher.ts";

/** Kept off the runtime, which every request holds. */
const databases = new WeakMap<Runtime, Database>();

export function databaseOf(runtime: Runtime): Database {
  return databases.get(runtime) as Database;
}

export async function openRuntime(settings: Settings): Promise<Runtime> {
  const { databaseUrl, redisUrl } = settings;
  if (!databaseUrl || !redisUrl) {
    throw new MusterError("invalid", 'Set MUSTER_DATABASE_URL and MUSTER_REDIS_URL, or let "muster up" start both.');
  }
  const database = new Database(databaseUrl);
  const teamId = await database.teamId().catch(async (error: unknown) => {
    await database.close();
    throw error;
  });
  const queuePrefix = `muster-${teamId}`;

  const log = createLog(settings.logLevel);
  const own = { ...settings, databaseUrl, redisUrl };
  const now = (): Instant => toInstant(Date.now() + own.clockOffset);
  const dispatcher = new Dispatcher({ store: database.keyed, redisUrl, queuePrefix, log, now });
  const close = async (): Promise<void> => {
    await dispatcher.close();
    await database.close();
  };
  const runEnded = database.notifier("run_ended");
  const committed = database.notifier("committed");
  const taskTexts = new LRUCache<string, string>({
    maxSize: 2 ** 24,
    ttl: 30_000,
    sizeCalculation: (text) => text.length + 100,
  });
  const runtime: Runtime = {
    ...{ taskTexts, settings: own, log, now, queuePrefix, dispatcher, runEnded, committed, close },
    admit: admission(database.store, own),
    callerOf: batched((tokens: string[]) => findCallers(database.keyed, tokens, now())),
    intake: batched(
      (rows) => insertDeliveries(database.keyed, rows),
      ({ bytes }) => bytes.length,
    ),
  };
  databases.set(runtime, database);
  return runtime;
}

/** For each token, whom it stands for. */
export async function findCallers(store: Store, tokens: string[], now: Instant): Promise<(Caller | undefined)[]> {
  const hashes = tokens.map(hashToken);
  const found = await store.tokens.findCallers(uniq(hashes), now);
  const callers = new Map(found.map(({ hash, ...caller }) => [hash, caller]));
  return hashes.map((hash) => callers.get(hash));
}
