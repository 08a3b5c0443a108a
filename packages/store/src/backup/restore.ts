import { join } from "node:path";
import { MusterError, messageOf } from "@muster/schema";
import type { Manifest, Restored } from "@muster/schema/export";
import { shipped } from "@muster/schema/shipped";
import { sumBy } from "es-toolkit";
import type postgres from "postgres";
import { isBadData, retryOnDeadlock } from "../faults.ts";
import { type MemberStore, sessionOf } from "../store.ts";
import { allowForSlowClient, LABELS_FILE } from "./export.ts";
import { exportedTables, policies, serialsOf, type Table } from "./policies.ts";
import { BackupReader, damaged, fromNewerMuster } from "./reader.ts";

type Sql = postgres.Sql | postgres.TransactionSql;

/** The migrations that change rows, which an older backup has not been through. They leave a newer one as it is. */
const DATA_MIGRATIONS = ["0004_shared_copies.sql", "0007_future_times.sql", "0010_split_extractions.sql"];

/** Fills an empty store from a backup, whole or not at all. It journals nothing, so the store equals its backup. */
export async function restoreStore(
  store: MemberStore,
  lines: AsyncIterator<string>,
): Promise<Omit<Restored, "warnings">> {
  const { connection, viewer } = sessionOf(store);
  const backup = new BackupReader(lines);
  const manifest = await backup.readManifest();
  // Before the locks too, so that a mistake does not hold up a store that is in use.
  await requireEmpty(connection);
  // It can lose a deadlock only while it takes its locks, when no row has been read yet, so it is safe to run again.
  const member = await retryOnDeadlock(() =>
    (connection as postgres.Sql).begin(async (sql) => {
      await allowForSlowClient(sql);
      await sql`lock table ${sql(policies.map(({ table }) => table))} in exclusive mode`;
      await requireEmpty(sql);
      const [{ id: teamId }] = await sql<[{ id: string }]>`select id from team`;
      const tokens = await sql`select * from tokens`;
      for (const { table } of policies.toReversed()) await sql`delete from ${sql(table)}`;

      const tables = await exportedTables(sql);
      await sql`set constraints all deferred`;
      for (const [file, expected] of Object.entries(manifest.files)) {
        const table = tables.find((known) => known.file === file);
        if (!table && file !== LABELS_FILE) throw fromNewerMuster(`it has ${file}`);
        for await (const rows of backup.batchesOf(file, expected)) if (table) await insertLines(sql, table, rows);
      }

      const holder = await tokenHolderOf(sql, viewer);
      const teams = await sql`update team set id = ${teamId}`;
      if (!holder || teams.count !== 1) throw damaged("it has no team");
      await sql`insert into tokens ${sql(tokens.map((token) => ({ ...token, member: holder })))}`;
      await resumeSequences(sql, tables, manifest);
      for (const name of DATA_MIGRATIONS) await sql.file(join(shipped.migrations, name));
      await sql`select clear_orphans()`;
      for (const { table } of policies) await sql`analyze ${sql(table)}`;
      // Or the commit would plan the check of each row's foreign key anew.
      await sql`set local plan_cache_mode = force_generic_plan`;
      return holder;
    }),
  );
  return {
    rows: sumBy(Object.values(manifest.files), ({ rows }) => rows),
    tasks: manifest.files["tasks.jsonl"]?.rows ?? 0,
    member,
  };
}

async function requireEmpty(sql: Sql): Promise<void> {
  const used = policies
    .filter(({ file, incidental }) => file && !incidental)
    .map(({ table }) => sql`(select ${table}::text as name from ${sql(table)} limit 1)`);
  const [found] = await sql<{ name: string }[]>`
    ${sql`union all`.join(used)} union all (select 'members besides its owner' from members offset 1 limit 1)`;
  if (!found) return;
  throw new MusterError(
    "conflict",
    `This store is not empty: it has ${found.name}. Restore into a new one, such as "muster up" makes in another MUSTER_HOME.`,
  );
}

/** The rows go in as the text that they are, so JSON keeps its bytes. A column that a backup lacks takes its default. */
async function insertLines(
  sql: Sql,
  { table, file, columns, computed, dropped }: Table,
  lines: string[],
): Promise<void> {
  const stored = columns.map(({ name }) => name);
  const fields = Object.keys(JSON.parse(lines[0] as string));
  const unknown = fields.find((field) => !stored.includes(field) && !computed?.[field] && !dropped?.includes(field));
  if (unknown) throw fromNewerMuster(`${file} has the field "${unknown}"`);
  const given = sql(fields.filter((field) => stored.includes(field)));
  await sql`
    insert into ${sql(table)} (${given})
    select ${given} from json_populate_recordset(null::${sql(table)}, ${`[${lines.join(",")}]`}::text::json)`.catch(
    (error: unknown) => {
      throw isBadData(error) ? damaged(`a row of ${file} does not fit (${messageOf(error)})`) : error;
    },
  );
}

/** The empty store's owner stays who they are if the backup knows them, and otherwise becomes its first person. */
async function tokenHolderOf(sql: Sql, owner: string | null): Promise<string | undefined> {
  const [person] = await sql<{ name: string }[]>`
    select name from members where kind = 'person' order by name = ${owner} desc, position limit 1`;
  return person?.name;
}

async function resumeSequences(sql: Sql, tables: Table[], { sequences }: Manifest): Promise<void> {
  for (const { table, name, sequence, fullName } of serialsOf(tables)) {
    await sql`
      select setval(${sequence}, greatest(${sequences[fullName] ?? 1}::bigint, max(${sql(name)}) + 1), false) from ${sql(table)}`;
  }
}
