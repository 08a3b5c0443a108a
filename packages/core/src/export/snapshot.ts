import { createHash } from "node:crypto";
import { EXPORT_FORMAT, MANIFEST_FILE, type Manifest, startOfFile } from "@muster/schema/export";
import { numberEvents } from "../journal/journal.ts";
import { visible } from "../privacy.ts";
import type { Context } from "../store/context.ts";
import type { Fragment, Sql } from "../store/database.ts";
import { policies } from "./policies.ts";
import { type Policy, sequenceOf, serialsOf } from "./policy.ts";

/** Few, since any row may hold a pasted log of many megabytes. */
const ROWS_IN_A_READ = 50;

/** Follows from `tasks.jsonl`, so a restore only checks it. */
export const LABELS_FILE = "task_labels.jsonl";

/** Resolves when the receiver has room for more. */
type Write = (bytes: Buffer) => Promise<void>;

/** Writes what the context's actor may see, or with `all` everything, as it was at one moment. */
export async function exportStore(context: Context, all: boolean, write: Write): Promise<void> {
  await numberEvents(context);
  await context.store.pool.begin("isolation level repeatable read read only", async (sql) => {
    await allowForSlowClient(sql);
    const manifest: Manifest = { format: EXPORT_FORMAT, all, files: {}, sequences: {} };
    for (const [file, query] of filesOf({ ...context, sql }, all)) {
      await write(Buffer.from(startOfFile(file)));
      manifest.files[file] = await writeRows(query, write);
    }
    for (const serial of all ? policies.flatMap(serialsOf) : []) manifest.sequences[serial] = await nextOf(sql, serial);
    await write(Buffer.from(`${startOfFile(MANIFEST_FILE)}${JSON.stringify(manifest, null, 2)}\n`));
  });
}

export async function allowForSlowClient(sql: Sql): Promise<void> {
  await sql`set local idle_in_transaction_session_timeout = '60s'`;
}

function filesOf(context: Context, all: boolean): [string, Fragment][] {
  const { sql } = context;
  const labels = sql`
    select row_to_json(exported.*)::text as line
    from tasks, unnest(labels) as label, lateral (select id as task_id, label) exported
    where ${all} or ${visible(context, "tasks")} order by id, exported.label collate "C"`;
  const tables = policies.flatMap((policy): [string, Fragment][] =>
    policy.file && (all || policy.readers) ? [[policy.file, rowsOf(context, policy, all)]] : [],
  );
  return [...tables, [LABELS_FILE, labels]];
}

function rowsOf(context: Context, policy: Policy, all: boolean): Fragment {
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
    (column) => sql`${stored(column.name)} ${column.getSQLType() === "text" ? sql`collate "C"` : sql``}`,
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
  for await (const batch of query.cursor(ROWS_IN_A_READ)) {
    const bytes = Buffer.concat(batch.map(({ line }) => Buffer.from(`${onOneLine(line)}\n`)));
    hash.update(bytes);
    rows += batch.length;
    await write(bytes);
  }
  return { rows, sha256: hash.digest("hex") };
}

async function nextOf(sql: Sql, serial: string): Promise<number> {
  const [{ name }] = await sql<[{ name: string }]>`select ${sequenceOf(sql, serial)} as name`;
  const [{ next }] = await sql<[{ next: number }]>`select last_value + is_called::int as next from ${sql(name)}`;
  return next;
}
