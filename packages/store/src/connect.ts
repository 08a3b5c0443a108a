import postgres from "postgres";
import { unreachable } from "./faults.ts";

/**
 * Takes a network URL, or a socket's as `postgres:///DATABASE?host=FOLDER`. Notices are dropped by default, since
 * the library would print them on standard output.
 */
export function connectPostgres(url: string, options: postgres.Options<Record<string, never>> = {}): postgres.Sql {
  return postgres(url, { onnotice: () => {}, ...options });
}

/** A process that has been silent for so many milliseconds loses its locks, in Postgres and on its jobs. */
export const FROZEN_AFTER = 10_000;

export async function askPostgres(url: string): Promise<{ version: string; fsync: string }> {
  const sql = connectPostgres(url, { connect_timeout: 5 });
  const [server] = await sql<[{ version: string; fsync: string }]>`
    select current_setting('server_version') as version, current_setting('fsync') as fsync`
    .catch((error) => Promise.reject(unreachable("Postgres", "MUSTER_DATABASE_URL", error)))
    .finally(() => sql.end({ timeout: 0 }));
  return server;
}

/** Plans that are cached must take an index even while a table is tiny. */
export const CACHED_PLANS = { plan_cache_mode: "force_generic_plan", enable_seqscan: "off" };
