import type postgres from "postgres";
import { connectPostgres, FROZEN_AFTER } from "./connect.ts";
import type { Dial } from "./watchdog.ts";

/** From the best on. */
const workerStates = ["working", "refused by postgres", "without redis"] as const;
export type WorkerState = (typeof workerStates)[number];

const nameOf = (state: WorkerState): string => `muster worker, ${state}`;

export interface Presence {
  /** It counts for as long as a process may be silent. */
  say(state: WorkerState): Promise<void>;
  end(): Promise<void>;
}

/**
 * A worker tells its state as the name of a connection to Postgres. That takes neither Redis nor room on a disk, and
 * ends the moment that the worker dies.
 */
export function openPresence(databaseUrl: string, dial: Dial): Presence {
  const sql = connectPostgres(databaseUrl, { max: 1, connect_timeout: 3, backoff: 0.25, socket: dial } as never);
  return {
    async say(state: WorkerState): Promise<void> {
      await sql`select set_config('application_name', ${nameOf(state)}, false)`;
    },
    end: () => sql.end({ timeout: 0 }),
  };
}

/** The state of the worker that does best, among those that are neither dead nor frozen. */
export async function bestWorkerState(sql: postgres.Sql | postgres.TransactionSql): Promise<WorkerState | "absent"> {
  const heard = await sql<{ name: string }[]>`
    select application_name as name from pg_stat_activity
    where datname = current_database() and state_change > now() - make_interval(secs => ${FROZEN_AFTER / 1000})`;
  return workerStates.find((state) => heard.some(({ name }) => name === nameOf(state))) ?? "absent";
}
