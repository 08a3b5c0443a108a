import { type Fragment, json, type Sql } from "./database.ts";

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
