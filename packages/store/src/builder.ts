import {
  type Column,
  type GetColumnData,
  getTableColumns,
  type SQL,
  type SQLWrapper,
  sql,
  type Table,
} from "drizzle-orm";
import type { PgSelectBase, PgTable } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/pg-proxy";
import { pick } from "es-toolkit";

export {
  and,
  asc,
  desc,
  eq,
  gt,
  gte,
  isNotNull,
  isNull,
  lt,
  lte,
  ne,
  not,
  or,
  type SQL,
  type SQLWrapper,
  sql,
} from "drizzle-orm";
export { insertInto, recordset, updateBy, upsertInto } from "./bulk.ts";
export { batch, column, command, exists, one, type Param, row, rows, value, viewer } from "./statement.ts";

/** Drizzle's builder. It only writes SQL: a statement runs it, on whichever connection its store has. */
export const db = drizzle(() => Promise.reject(new Error("A query must be run as a statement.")));

export function anyOf<Of extends Column>(field: Of, values: SQL<GetColumnData<Of>[]>): SQL {
  return sql`${field} = any(${values})`;
}

/** A filter that holds for every row while its argument is null. `type` is the argument's, in Postgres. */
export function ifGiven(argument: SQL, type: string, condition: SQLWrapper | undefined): SQL {
  return sql`(${argument}::${sql.raw(type)} is null or ${condition})`;
}

/** These columns of a table, or with none named all, to select or return. */
export function columnsOf<Of extends Table, Name extends keyof Of["_"]["columns"] = keyof Of["_"]["columns"]>(
  table: Of,
  ...names: Name[]
): Pick<Of["_"]["columns"], Name> {
  const all = getTableColumns(table);
  return names.length ? pick(all, names) : all;
}

/** Selects these columns of a table, or with none named all. */
export function selectFrom<Of extends PgTable, Name extends keyof Of["_"]["columns"] = keyof Of["_"]["columns"]>(
  table: Of,
  ...names: Name[]
): PgSelectBase<Of["_"]["name"], Pick<Of["_"]["columns"], Name>, "single"> {
  return db.select(columnsOf(table, ...names) as Of["_"]["columns"]).from(table as PgTable) as never;
}
