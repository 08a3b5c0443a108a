import { MusterError } from "@muster/schema";
import { shipped } from "@muster/schema/shipped";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { drizzle } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import type postgres from "postgres";
import { connectPostgres } from "./connect.ts";
import { LOCKS } from "./queries/locks.ts";

/** How many of this program's migrations the store lacks. A store from a newer program is refused. */
export async function migrationsBehind(sql: postgres.Sql): Promise<number> {
  const known = readMigrationFiles({ migrationsFolder: shipped.migrations });
  const [ledger] = await sql<{ name: string | null }[]>`select to_regclass('drizzle.__drizzle_migrations') as name`;
  const applied = ledger?.name ? await sql`select id from drizzle.__drizzle_migrations` : [];
  if (applied.length > known.length) {
    throw new MusterError(
      "unavailable",
      `This store has format ${applied.length}, and this Muster knows only up to ${known.length}. Upgrade Muster.`,
    );
  }
  return known.length - applied.length;
}

export async function requireCurrentFormat(sql: postgres.Sql): Promise<void> {
  if (await migrationsBehind(sql)) {
    throw new MusterError("unavailable", 'This store is new or from an older Muster. Run "muster init" to migrate it.');
  }
}

export async function migrateStore(databaseUrl: string): Promise<void> {
  // One connection, so that its lock covers the migration: of two processes that start at once, one migrates.
  const sql = connectPostgres(databaseUrl, { max: 1, connect_timeout: 5 });
  try {
    await sql`select pg_advisory_lock(${LOCKS.migration}, 0)`;
    if (!(await migrationsBehind(sql))) return;
    await migrate(drizzle(sql), { migrationsFolder: shipped.migrations });
    await preferFastCompression(sql);
  } finally {
    await sql.end();
  }
}

/** The columns that hold most of what an import writes. */
const BULKY = [
  ["deliveries", "bytes"],
  ["signals", "body"],
  ["signals", "raw"],
  ["signal_terms", "terms"],
  ["plans", "plan"],
] as const;

/** LZ4 packs several times faster than Postgres's default. No migration can ask for it, since some builds lack it. */
async function preferFastCompression(sql: postgres.Sql): Promise<void> {
  const offered = await sql`select from pg_settings where name = 'default_toast_compression' and 'lz4' = any(enumvals)`;
  if (!offered.length) return;
  for (const [table, column] of BULKY) await sql`alter table ${sql(table)} alter ${sql(column)} set compression lz4`;
}
