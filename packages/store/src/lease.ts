import { type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { updateBy } from "./builder.ts";
import { FROZEN_AFTER } from "./connect.ts";
import type { Int, Param, Text, Time } from "./params.ts";
import { column, command, row } from "./statement.ts";

type Id = Param<string | number>;

interface OwedWork {
  key: PgColumn;
  /** Where its lease ends. The column `lease` names the job that holds it. */
  until: PgColumn;
  isDue(now: Time): SQL | undefined;
  order?: SQL;
  milliseconds?: number;
}

/** By the clock of the database, which all processes share. */
export function leaseEnd(milliseconds = FROZEN_AFTER): SQL {
  return sql`now() + ${`${milliseconds} ms`}::interval`;
}

/** The queries of a background job, for a table whose rows say what work is owed and when. */
export function leasing<Table extends PgTable & { $inferSelect: { lease: string | null } }>(
  table: Table,
  { key, until, isDue, order, milliseconds }: OwedWork,
) {
  const [end, renewed] = [sql.identifier(until.name), leaseEnd(milliseconds)];
  const isFree = (now: Time): SQL => sql`${isDue(now)} and (${until} > now()) is not true`;
  // A lease that was revoked has lost its name. Its time runs on until the job ends, so that no two jobs overlap.
  const isHeld = (id: Id, lease: Text): SQL =>
    sql`${key} = ${id} and ${until} is not null and (lease = ${lease} or lease is null)`;
  return {
    due: column(
      (now: Time, limit: Int) => sql<{ id: string | number }>`
      select ${key} from ${table} where ${isFree(now)} order by ${order ?? key} limit ${limit}`,
    ),
    claimIfDue: row(
      (id: Id, lease: Text, now: Time) => sql<Table["$inferSelect"]>`
      update ${table} set lease = ${lease}, ${end} = ${renewed} where ${key} = ${id} and ${isFree(now)} returning *`,
    ),
    /** Sets the given columns of the row that has this `lease`, if any still does. */
    saveIfLeased: updateBy(table, "lease"),
    renewIfHeld: command(
      (id: Id, lease: Text) => sql`update ${table} set ${end} = ${renewed} where ${isHeld(id, lease)}`,
    ),
    releaseIfHeld: command(
      (id: Id, lease: Text) => sql`update ${table} set lease = null, ${end} = null where ${isHeld(id, lease)}`,
    ),
  };
}
