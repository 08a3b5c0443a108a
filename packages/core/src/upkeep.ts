import { FROZEN_AFTER } from "@muster/store/connect";
import type { Context } from "./runtime/context.ts";

/**
 * Postgres ends an idle transaction by itself. But a process that froze in the middle of a statement, with half of it
 * sent or its rows unread, is not idle, and would keep its locks for as long as it stays frozen.
 */
export async function endFrozenBlockers({ sql }: Context): Promise<void> {
  await sql`
    with ours as materialized (
      select * from pg_stat_activity
      where datname = current_database() and usename = current_user and application_name = 'muster')
    select pg_terminate_backend(pid) from ours
    where state = 'active' and wait_event_type = 'Client'
      and state_change < now() - make_interval(secs => ${FROZEN_AFTER / 1000})
      and pid in (select unnest(pg_blocking_pids(pid)) from ours where wait_event_type = 'Lock')`;
}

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
