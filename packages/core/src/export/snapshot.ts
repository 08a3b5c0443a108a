import { createHash } from "node:crypto";
import { EXPORT_FORMAT, MANIFEST_FILE, type Manifest, startOfFile } from "@muster/schema/export";
import { numberEvents } from "../journal/journal.ts";
import type { Fragment, Sql } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { exportedTables, serialsOf, type Table } from "./tables.ts";

/** Few, since any row may hold a pasted log of many megabytes. */
const ROWS_IN_A_READ = 50;

/** Follows from `tasks.jsonl`, so a restore only checks it. */
export const LABELS_FILE = "task_labels.jsonl";

/** Resolves when the receiver has room for more. */
type Write = (bytes: Buffer) => Promise<void>;

/** Writes what the context's actor may see, or with `all` everything, as it was at one moment. */
export async function exportStore(context: Context, all: boolean, write: Write): Promise<void> {
  await numberEvents(context);
  await context.runtime.pool.begin("isolation level repeatable read read only", async (sql) => {
    await allowForSlowClient(sql);
    const manifest: Manifest = { format: EXPORT_FORMAT, all, files: {}, sequences: {} };
    const tables = await exportedTables(sql);
    for (const [file, query] of filesOf({ ...context, sql }, tables, all)) {
      await write(Buffer.from(startOfFile(file)));
      manifest.files[file] = await writeRows(query, write);
    }
    for (const { fullName, sequence } of all ? serialsOf(tables) : [])
      manifest.sequences[fullName] = await nextOf(sql, sequence);
    await write(Buffer.from(`${startOfFile(MANIFEST_FILE)}${JSON.stringify(manifest, null, 2)}\n`));
  });
}

export async function allowForSlowClient(sql: Sql): Promise<void> {
  await sql`set local idle_in_transaction_session_timeout = '60s'`;
}

function filesOf(context: Context, tables: Table[], all: boolean): [string, Fragment][] {
  const { sql } = context;
  const labels = sql`
    select row_to_json(exported.*)::text as line
    from tasks, unnest(labels) as label, lateral (select id as task_id, label) exported
    where ${all} or ${visible(context, "tasks")} order by id, exported.label collate "C"`;
  const files = tables
    .filter(({ readers }) => all || readers)
    .map((table): [string, Fragment] => [table.file, rowsOf(context, table, all)]);
  return [...files, [LABELS_FILE, labels]];
}

function rowsOf(context: Context, policy: Table, all: boolean): Fragment {
  const { sql } = context;
  const { table, columns, key, readers = [], backupOnly = [], computed } = policy;
  const stored = (name: string): Fragment => sql`${sql(table)}.${sql(name)}`;
  const fields = Object.entries({
    ...Object.fromEntries(columns.map(({ name }) => [name, stored(name)])),
    ...computed?.(sql),
  }).filter(([name]) => all || !backupOnly.includes(name));
  const line = sql`row_to_json(exported.*)::text`;
  // Text is compared by its bytes, since the order of a language differs from one server to the next.
  const order = (key.length ? key : columns.slice(0, 1)).map(
    (column) => sql`${stored(column.name)} ${column.isText ? sql`collate "C"` : sql``}`,
  );
  const allowed = all ? sql`true` : sql`and`.join(readers.map((rule) => rule(context, table)));
  return sql`
    select ${line} as line
    from (select * from ${sql(table)} where ${allowed}) ${sql(table)},
      lateral (select ${sql`,`.join(fields.map(([name, value]) => sql`${value} as ${sql(name)}`))}) exported
    order by ${sql`,`.join(key.length ? order : [...order, sql`${line} collate "C"`])}`;
}

/** JSON may have line breaks between its values, and Unicode's own within its strings. */
function onOneLine(json: string): string {
  return json.replace(/[\n\r\u2028\u2029]/g, (ending) =>
    ending < " " ? " " : `\\u${ending.charCodeAt(0).toString(16)}`,
  );
}

async function writeRows(query: Fragment, write: Write): Promise<Manifest["files"][string]> {
  const hash = createHash("sha256");
  let rows = 0;
  // Read through the driver's iterator, each batch would stay on the heap until a full collection.
  await query.cursor(ROWS_IN_A_READ, async (batch) => {
    const bytes = Buffer.concat(batch.map(({ line }) => Buffer.from(`${onOneLine(line)}\n`)));
    hash.update(bytes);
    rows += batch.length;
    await write(bytes);
  });
  return { rows, sha256: hash.digest("hex") };
}

async function nextOf(sql: Sql, sequence: string): Promise<number> {
  const [{ next }] = await sql<[{ next: number }]>`select last_value + is_called::int as next from ${sql(sequence)}`;
  return next;
}
