import type { Pool } from "./database.ts";

/** The columns that hold most of what an import writes. */
const BULKY = [
  ["deliveries", "bytes"],
  ["signals", "body"],
  ["signals", "raw"],
  ["signal_terms", "terms"],
  ["plans", "plan"],
] as const;

/** LZ4 packs several times faster than Postgres's default. No migration can ask for it, since some builds lack it. */
export async function preferFastCompression(sql: Pool): Promise<void> {
  const offered = await sql`select from pg_settings where name = 'default_toast_compression' and 'lz4' = any(enumvals)`;
  if (!offered.length) return;
  for (const [table, column] of BULKY) await sql`alter table ${sql(table)} alter ${sql(column)} set compression lz4`;
}
