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
import { difference, memoize, pick } from "es-toolkit";
import type { Param } from "./params.ts";
import { type Statement, textOf } from "./statement.ts";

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

// Rows travel as one JSON parameter: the statement is the same for any number of them, and has no limit on values.

type Row<Table extends PgTable> = Table["$inferSelect"];
type ColumnName<Table extends PgTable> = keyof Row<Table> & string;

/** These rows, as a table to select from. */
export function recordset<Table extends PgTable>(table: Table, rows: Param<Partial<Row<Table>>[]> | SQL): SQL {
  return sql`json_populate_recordset(null::${table}, ${rows}::json)`;
}

function listed(columns: string[], spell: (name: string) => string = (name) => name): string {
  return columns.map((name) => spell(`"${name}"`)).join(", ");
}

function hex(bytes: unknown): unknown {
  return bytes instanceof Uint8Array
    ? `\\x${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("hex")}`
    : bytes;
}

/** The first row names the columns. */
function forRows<Given, Result>(
  table: PgTable,
  write: (name: string, columns: string[], given: string) => string,
): Statement<[rows: Given[]], Result[]> {
  const columns = Object.values(getTableColumns(table));
  const binary = columns.filter((column) => column.getSQLType() === "bytea").map(({ name }) => name);
  const asJson = (row: Record<string, unknown>): object => ({
    ...row,
    ...Object.fromEntries(binary.map((name) => [name, hex(row[name])])),
  });
  const textFor = memoize((names: string) =>
    write(textOf(table), names.split(","), textOf(recordset(table, sql.raw("$1")))),
  );
  return {
    compile: () => ({
      texts: [textFor(columns.map(({ name }) => name).join())],
      async run({ connection }, [given]) {
        const rows = given as Record<string, unknown>[];
        if (!rows[0]) return [];
        const values = [binary.length ? rows.map(asJson) : rows] as never[];
        const text = textFor(Object.keys(rows[0]).join());
        return [...(await connection.unsafe<Result[]>(text, values, { prepare: true }))];
      },
    }),
  };
}

function inserting(name: string, columns: string[], given: string): string {
  return `insert into ${name} (${listed(columns)}) select ${listed(columns)} from ${given}`;
}

/** With `ifAbsent`, a row whose key is taken is left out, and is not returned. */
export function insertInto<Table extends PgTable, Returned extends ColumnName<Table> = never>(
  table: Table,
  { ifAbsent = false, returning }: { ifAbsent?: boolean; returning?: Returned[] } = {},
): Statement<[rows: Table["$inferInsert"][]], Pick<Row<Table>, Returned>[]> {
  const tail = `${ifAbsent ? " on conflict do nothing" : ""}${returning ? ` returning ${listed(returning)}` : ""}`;
  return forRows(table, (...parts) => inserting(...parts) + tail);
}

function assignments(columns: string[], key: string[], from: string): string {
  const changed = difference(columns, key);
  return listed(changed, (name) => `${name} = ${from}.${name}`);
}

export function upsertInto<Table extends PgTable>(
  table: Table,
  ...key: ColumnName<Table>[]
): Statement<[rows: Table["$inferInsert"][]], unknown> {
  return forRows(
    table,
    (name, columns, given) =>
      `${inserting(name, columns, given)} on conflict (${listed(key)}) do update set ${assignments(columns, key, "excluded")}`,
  );
}

export function updateBy<Table extends PgTable, Key extends ColumnName<Table>>(
  table: Table,
  key: Key,
): Statement<[rows: (Partial<Row<Table>> & Pick<Row<Table>, Key>)[]], unknown> {
  // The array lets Postgres find the rows by their key, whatever it guesses their number to be.
  return forRows(
    table,
    (name, columns, given) => `
    with given as materialized (select * from ${given})
    update ${name} stored set ${assignments(columns, [key], "given")} from given
    where stored."${key}" = given."${key}" and stored."${key}" = any(array(select "${key}" from given))`,
  );
}
