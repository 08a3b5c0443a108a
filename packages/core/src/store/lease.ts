import type { Fragment, Pool } from "./database.ts";

/** By the clock of the database, which all processes share. */
export const LEASE = "10 seconds";
const RENEWAL = 3000;

/** Moves the end of a row's lease on while this process lives and has not let go. */
export function keepLeased(pool: Pool, table: string, row: Fragment, column = "lease_until", span = LEASE): Disposable {
  const renewal = setInterval(() => {
    // If the database is away for long, the lease lapses, as it should.
    pool`update ${pool(table)} set ${pool(column)} = now() + ${span}::interval where ${row}`.catch(() => {});
  }, RENEWAL);
  return { [Symbol.dispose]: () => clearInterval(renewal) };
}
