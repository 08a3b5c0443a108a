import postgres from "postgres";

/**
 * Takes a network URL, or a socket's as `postgres:///DATABASE?host=FOLDER`. Notices are dropped by default, since
 * the library would print them on standard output.
 */
export function connectPostgres(url: string, options: postgres.Options<Record<string, never>> = {}): postgres.Sql {
  return postgres(url, { onnotice: () => {}, ...options });
}

/** A process that has been silent for so many milliseconds loses its locks, in Postgres and on its jobs. */
export const FROZEN_AFTER = 10_000;
