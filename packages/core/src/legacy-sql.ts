import { LOCKS as locks } from "@muster/store/queries/locks";
import type postgres from "postgres";
import type { Context } from "./runtime/context.ts";

export type Pool = postgres.Sql;
export type Transaction = postgres.TransactionSql;
export type Sql = Pool | Transaction;
export type Fragment = postgres.PendingQuery<postgres.Row[]>;

/** A value for a `json` parameter. */
export function json(sql: Sql, value: unknown): postgres.Parameter {
  return sql.typed(value, 114) as postgres.Parameter;
}

/** A constant that Postgres can plan by. A plan that is reused knows no parameters. */
export function literal(sql: Sql, value: number): Fragment {
  return sql.unsafe(String(value));
}

export function isTransaction(sql: Sql): sql is Transaction {
  return "savepoint" in sql;
}

// Rows travel as one JSON parameter: the statement is the same for any number of them, and has no limit on values.

export function recordset(sql: Sql, table: string, rows: object[]): Fragment {
  return sql`json_populate_recordset(null::${sql(table)}, ${json(sql, rows)})`;
}

/** Bytes as a row for these functions must hold them. */
export function hex(bytes: Uint8Array): string {
  return `\\x${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("hex")}`;
}

/** The first row names the columns. `tail` may hold `on conflict` and `returning`. */
export async function insertRows<Returned extends object = never>(
  sql: Sql,
  table: string,
  rows: object[],
  tail: Fragment = sql``,
): Promise<Returned[]> {
  if (!rows[0]) return [];
  const columns = sql(Object.keys(rows[0]));
  return sql<Returned[]>`
    insert into ${sql(table)} (${columns}) select ${columns} from ${recordset(sql, table, rows)} ${tail}`;
}

function assignments(sql: Sql, row: object, key: string[], from: string): Fragment {
  const columns = Object.keys(row).filter((column) => !key.includes(column));
  return sql`,`.join(columns.map((column) => sql`${sql(column)} = ${sql(from)}.${sql(column)}`));
}

export async function upsertRows(sql: Sql, table: string, key: string[], rows: object[]): Promise<void> {
  if (!rows[0]) return;
  const set = assignments(sql, rows[0], key, "excluded");
  await insertRows(sql, table, rows, sql`on conflict (${sql(key)}) do update set ${set}`);
}

export async function updateRows(sql: Sql, table: string, rows: { id: number }[]): Promise<void> {
  if (!rows[0]) return;
  await sql`
    update ${sql(table)} old set ${assignments(sql, rows[0], ["id"], "new")}
    from ${recordset(sql, table, rows)} new
    where old.id = new.id and old.id = any(${rows.map(({ id }) => id)})`;
}

/** The query that takes a lock until the transaction ends. `subject` narrows it to one thing of that kind. */
export function locking(sql: Sql, name: keyof typeof locks, subject = ""): Fragment {
  return sql`select pg_advisory_xact_lock(${locks[name]}, hashtext(${subject}))`;
}

/** It is sent at once, so a query that is made after this call runs under it, even in the same round trip. */
export async function lock(...which: Parameters<typeof locking>): Promise<void> {
  await locking(...which).execute();
}

/** Like `lock`, but it keeps out only those who call that, and not each other. */
export async function lockShared(sql: Sql, name: keyof typeof locks, subject = ""): Promise<void> {
  await sql`select pg_advisory_xact_lock_shared(${locks[name]}, hashtext(${subject}))`.execute();
}

/**
 * The one rule of who sees what: a row with no owner is the team's, and any other is its owner's alone. It holds for
 * signals, candidates, tasks, comments and events. With no actor, only what is shared passes.
 */
export function visible({ sql, actor }: Pick<Context, "sql" | "actor">, table: string): Fragment {
  return visibleTo(sql, table, sql`${actor}`);
}

/** Whether a row may shape `tasks`: only if all who see that task may see the row. */
export function countsForTask(sql: Sql, table: string): Fragment {
  return visibleTo(sql, table, sql`tasks.owner`);
}

function visibleTo(sql: Sql, table: string, member: Fragment): Fragment {
  return sql`(${sql(table)}.owner is null or ${sql(table)}.owner = ${member})`;
}
