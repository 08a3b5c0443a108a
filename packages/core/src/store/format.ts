import { MusterError } from "@muster/schema";
import { shipped } from "@muster/schema/shipped";
import { readMigrationFiles } from "drizzle-orm/migrator";
import type { Sql } from "./database.ts";

/** How many of this program's migrations the store lacks. A store from a newer program is refused. */
export async function migrationsBehind(sql: Sql): Promise<number> {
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

export async function requireCurrentFormat(sql: Sql): Promise<void> {
  if (await migrationsBehind(sql)) {
    throw new MusterError("unavailable", 'This store is new or from an older Muster. Run "muster init" to migrate it.');
  }
}
