import { type Instant, MusterError, toInstant } from "@muster/schema";
import { LRUCache } from "lru-cache";
import { createLog, type Log } from "../log.ts";
import { findCallers } from "../members/tokens.ts";
import { Admission } from "../operations/admission.ts";
import type { Caller } from "../operations/call.ts";
import { type Intake, intakeOf } from "../runs/deliveries.ts";
import { Dispatcher } from "../runs/dispatcher.ts";
import type { Settings } from "../settings.ts";
import { batched } from "./batched.ts";
import { Bell } from "./bell.ts";
import { openPool, type Pool } from "./database.ts";
import { isOutage, unreachable } from "./faults.ts";
import { requireCurrentFormat } from "./format.ts";
import { openPresence, type Presence } from "./presence.ts";
import { Watchdog } from "./watchdog.ts";

/** One process's hold on a team's Postgres and Redis. */
export interface Store {
  pool: Pool;
  /** For intake and triage, which find all their rows by key. Planning each query would cost more than running it. */
  keyed: Pool;
  settings: Settings & { databaseUrl: string; redisUrl: string };
  log: Log;
  now(): Instant;
  /** Keeps its queues apart from those of another store on the same Redis. */
  queuePrefix: string;
  dispatcher: Dispatcher;
  admission: Admission;
  /** Nothing is remembered, so a revoked token stops at once. Requests that come together share one query. */
  callerOf(token: string): Promise<Caller | undefined>;
  intake: Intake;
  runEnded: Bell;
  /** The texts of the task versions that were read last. One run has three agents read each. */
  taskTexts: LRUCache<string, string>;
  /** Rung after transactions, for those who follow the journal. */
  committed: Bell;
  /** For a worker, which ends it when it stops. */
  openPresence(): Presence;
  close(): Promise<void>;
}

export async function openStore(settings: Settings): Promise<Store> {
  const { databaseUrl, redisUrl } = settings;
  if (!databaseUrl || !redisUrl) {
    throw new MusterError("invalid", 'Set MUSTER_DATABASE_URL and MUSTER_REDIS_URL, or let "muster up" start both.');
  }
  const watchdog = new Watchdog(databaseUrl);
  const pool = openPool(databaseUrl, "general", watchdog.dial);
  const queuePrefix = await queuePrefixOf(pool).catch(async (error: unknown) => {
    await Promise.all([pool.end(), watchdog.close()]);
    throw isOutage(error) ? unreachable("Postgres", "MUSTER_DATABASE_URL", error) : error;
  });
  const keyed = openPool(databaseUrl, "keyed", watchdog.dial);
  const log = createLog(settings.logLevel);
  const own = { ...settings, databaseUrl, redisUrl };
  const now = (): Instant => toInstant(Date.now() + own.clockOffset);
  const dispatcher = new Dispatcher({ pool: keyed, redisUrl, queuePrefix, log, now });
  const close = async (): Promise<void> => {
    await dispatcher.close();
    await Promise.all([pool.end({ timeout: 5 }), keyed.end({ timeout: 5 }), watchdog.close()]);
  };
  const runEnded = new Bell(pool, "run_ended");
  const committed = new Bell(pool, "committed");
  const taskTexts = new LRUCache<string, string>({
    maxSize: 2 ** 24,
    ttl: 30_000,
    sizeCalculation: (text) => text.length + 100,
  });
  return {
    ...{ pool, keyed, taskTexts, settings: own, log, now, queuePrefix, dispatcher, runEnded, committed, close },
    admission: new Admission(pool, own),
    callerOf: batched((tokens: string[]) => findCallers(keyed, tokens, now())),
    intake: intakeOf(keyed),
    openPresence: () => openPresence(databaseUrl, watchdog.dial),
  };
}

async function queuePrefixOf(pool: Pool): Promise<string> {
  await requireCurrentFormat(pool);
  const [team] = await pool<{ id: string }[]>`select id from team`;
  if (!team) throw new MusterError("unavailable", 'This store has no team yet. Run "muster init".');
  return `muster-${team.id}`;
}
