import type { Context } from "./context.ts";

/**
 * Autovacuum looks only once a minute, and until then an import would be planned as if its tables were still tiny.
 * This also drops the plans that connections have kept.
 */
export async function analyzeGrownTables({ sql }: Context): Promise<void> {
  const grown = await sql<{ name: string }[]>`
    select relname as name from pg_class
    where relnamespace = current_schema()::regnamespace and relkind = 'r' and pg_has_role(relowner, 'usage')
      and pg_relation_size(oid) / current_setting('block_size')::int > 8 * relpages + 16`;
  for (const { name } of grown) await sql`analyze (skip_locked) ${sql(name)}`;
}
