import { createHash } from "node:crypto";
import { EXPORT_FORMAT, MANIFEST_FILE, type Manifest, startOfFile } from "@muster/schema/export";
import type postgres from "postgres";
import { restrict } from "../privacy.ts";
import { prepare } from "../statement.ts";
import { type MemberStore, sessionOf } from "../store.ts";
import { exportedTables, serialsOf, type Table } from "./policies.ts";

/** Few, since any row may hold a pasted log of many megabytes. */
const ROWS_IN_A_READ = 50;

/** Follows from `tasks.jsonl`, so a restore only checks it. */
export const LABELS_FILE = "task_labels.jsonl";

/** Resolves when the receiver has room for more. */
type Write = (bytes: Buffer) => Promise<void>;

const LABELS = `
  select row_to_json(exported.*)::text as line from tasks, unnest(labels) as label, lateral (select id as task_id, label) exported
  order by id, exported.label collate "C"`;

/** Writes what the store's member may see, or with `all` everything, as it was at one moment. */
export async function exportStore(store: MemberStore, all: boolean, write: Write): Promise<void> {
  const { connection, viewer } = sessionOf(store);
  await (connection as postgres.Sql).begin("isolation level repeatable read read only", async (sql) => {
    await allowForSlowClient(sql);
    const manifest: Manifest = { format: EXPORT_FORMAT, all, files: {}, sequences: {} };
    const tables = await exportedTables(sql);
    const files = tables
      .filter(({ readers }) => all || readers)
      .map((table) => [table.file, rowsOf(table, all)] as const);
    for (const [file, text] of [...files, [LABELS_FILE, LABELS]]) {
      await write(Buffer.from(startOfFile(file)));
      const query = prepare(all ? text : restrict(text)).send({ connection: sql, viewer }, []);
      manifest.files[file] = await writeRows(query, write);
    }
    for (const { fullName, sequence } of all ? serialsOf(tables) : []) {
      const [{ next }] = await sql<
        [{ next: number }]
      >`select last_value + is_called::int as next from ${sql(sequence)}`;
      manifest.sequences[fullName] = next;
    }
    await write(Buffer.from(`${startOfFile(MANIFEST_FILE)}${JSON.stringify(manifest, null, 2)}\n`));
  });
}

export async function allowForSlowClient(sql: postgres.TransactionSql): Promise<void> {
  await sql`set local idle_in_transaction_session_timeout = '60s'`;
}

function rowsOf({ table, columns, key, readers, backupOnly = [], computed }: Table, all: boolean): string {
  const fields = Object.entries({
    ...Object.fromEntries(columns.map(({ name }) => [name, `stored."${name}"`])),
    ...computed,
  })
    .filter(([name]) => all || !backupOnly.includes(name))
    .map(([name, value]) => `${value} as "${name}"`);
  const line = "row_to_json(exported.*)::text";
  // Text is compared by its bytes, since the order of a language differs from one server to the next.
  const order = (key.length ? key : columns.slice(0, 1)).map(
    ({ name, isText }) => `stored."${name}"${isText ? ' collate "C"' : ""}`,
  );
  // A merged task counts as its survivor.
  const conditions = (!all && Array.isArray(readers) ? readers : []).map(
    (name) => `(stored.${name} is null or exists (
      select from tasks where id = coalesce((select survivor from merges where id = stored.${name}), stored.${name})))`,
  );
  return `
    select ${line} as line from ${table} stored, lateral (select ${fields.join(", ")}) exported
    where ${["true", ...conditions].join(" and ")} order by ${[...order, ...(key.length ? [] : [`${line} collate "C"`])].join(", ")}`;
}

/** JSON may have line breaks between its values, and Unicode's own within its strings. */
function onOneLine(json: string): string {
  return json.replace(/[\n\r\u2028\u2029]/g, (ending) =>
    ending < " " ? " " : `\\u${ending.charCodeAt(0).toString(16)}`,
  );
}

async function writeRows(
  query: postgres.PendingQuery<postgres.Row[]>,
  write: Write,
): Promise<Manifest["files"][string]> {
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
