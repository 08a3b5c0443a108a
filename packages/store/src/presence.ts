import { connectPostgres } from "./connect.ts";
import type { Dial } from "./watchdog.ts";

/** From the best on. */
export const workerStates = ["working", "refused by postgres", "without redis"] as const;
export type WorkerState = (typeof workerStates)[number];

export const WORKER_PREFIX = "muster worker, ";

/**
 * A worker tells its state as the name of a connection to Postgres. That takes neither Redis nor room on a disk, and
 * ends the moment that the worker dies.
 */
export function openPresence(databaseUrl: string, dial: Dial) {
  const sql = connectPostgres(databaseUrl, { max: 1, connect_timeout: 3, backoff: 0.25, socket: dial } as never);
  return {
    /** It counts for as long as a process may be silent. */
    async say(state: WorkerState): Promise<void> {
      await sql`select set_config('application_name', ${WORKER_PREFIX + state}, false)`;
    },
    end: () => sql.end({ timeout: 0 }),
  };
}
