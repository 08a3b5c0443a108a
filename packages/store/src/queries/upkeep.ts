import { plans, tokens } from "@muster/schema/tables";
import { lt, sql } from "drizzle-orm";
import { db } from "../builder.ts";
import { CACHED_PLANS, FROZEN_AFTER } from "../connect.ts";
import type { Text, Time } from "../params.ts";
import { command } from "../statement.ts";

const RUNS_KEPT = 10_000;

export const member = {
  /** Until the transaction ends, as on the keyed pool. */
  cachePlans: command(() => {
    const settings = Object.entries(CACHED_PLANS).map(([name, value]) => sql`set_config(${name}, ${value}, true)`);
    return sql`select ${sql.join(settings, sql`, `)}`;
  }),
  notify: command((channel: Text) => sql`select pg_notify(${channel}, '')`),
};

export const system = {
  pruneHistory: command((now: Time, oldestPlan: Time) => [
    sql`delete from runs where status = 'completed' and mode <> 'research' and id <= (select max(id) from runs) - ${RUNS_KEPT}`,
    db.delete(plans).where(lt(plans.date, oldestPlan)),
    db.delete(tokens).where(lt(tokens.expires_at, now)),
  ]),
  /**
   * Postgres ends an idle transaction by itself. But a process that froze in the middle of a statement, with half of it
   * sent or its rows unread, is not idle, and would keep its locks for as long as it stays frozen.
   */
  endFrozenBlockers: command(
    () => sql`
    with ours as materialized (
      select * from pg_stat_activity
      where datname = current_database() and usename = current_user and application_name = 'muster')
    select pg_terminate_backend(pid) from ours
    where state = 'active' and wait_event_type = 'Client'
      and state_change < now() - make_interval(secs => ${FROZEN_AFTER / 1000})
      and pid in (select unnest(pg_blocking_pids(pid)) from ours where wait_event_type = 'Lock')`,
  ),
  /**
   * Autovacuum looks only once a minute, and until then an import would be planned as if its tables were still tiny.
   * This also drops the plans that connections have kept.
   */
  analyzeGrownTables: command(
    () => sql`
    do $$ declare grown regclass; begin
      for grown in select oid from pg_class
        where relnamespace = current_schema()::regnamespace and relkind = 'r' and pg_has_role(relowner, 'usage')
          and pg_relation_size(oid) / current_setting('block_size')::int > 8 * relpages + 16
      loop execute format('analyze (skip_locked) %s', grown); end loop;
    end $$`,
  ),
};
