import type postgres from "postgres";
import { connectPostgres } from "./addresses.ts";
import type { Dial } from "./watchdog.ts";

export type Pool = postgres.Sql;
export type Transaction = postgres.TransactionSql;
export type Sql = Pool | Transaction;
export type Fragment = postgres.PendingQuery<postgres.Row[]>;

/** A process that has been silent for so many milliseconds loses its locks, in Postgres and on its jobs. */
export const FROZEN_AFTER = 10_000;

/** Postgres refuses JSON with NUL or half a surrogate pair, which any cut through an emoji leaves. */
function toStorableJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\u")) return json;
  return json.replace(/\\(?:\\|u0000|ud[89a-f]..)/g, (escaped) => (escaped === "\\\\" ? escaped : "\ufffd"));
}

export function openPool(url: string, socket?: Dial): Pool {
  return connectPostgres(url, {
    socket: socket as never,
    max: 12,
    connect_timeout: 3,
    queue_timeout: 20,
    backoff: 0.25,
    idle_timeout: 300,
    types: {
      instant: { to: 1184, from: [1184], serialize: String, parse: (text: string) => new Date(text).toISOString() },
      bigint: { to: 20, from: [20], serialize: String, parse: Number },
      json: { to: 114, from: [114], serialize: toStorableJson, parse: JSON.parse },
    } as never,
    connection: {
      application_name: "muster",
      TimeZone: "UTC",
      idle_in_transaction_session_timeout: FROZEN_AFTER,
      // A plan that was cached while a table was empty would scan it once it is full.
      plan_cache_mode: "force_custom_plan",
      random_page_cost: 1.1,
      jit: "off",
      default_statistics_target: 10,
    },
  });
}

/** A value for a `json` parameter. */
export function json(sql: Sql, value: unknown): postgres.Parameter {
  return sql.typed(value, 114) as postgres.Parameter;
}

/**
 * For the rest of a transaction that finds all its rows by key, where planning would cost more than the work. Such a
 * plan must take an index even while its table is tiny.
 */
export function reusePlans(sql: Sql): Fragment {
  return sql`select set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true)`;
}

/**
 * The answer to the last of some queries that find all their rows by key. They take one round trip. Outside a
 * transaction they make one of their own, which reuses plans.
 */
export async function byKey<Rows extends readonly object[]>(
  sql: Sql,
  ...queries: [...Fragment[], postgres.PendingQuery<Rows>]
): Promise<postgres.RowList<Rows>> {
  const answers = await sql.batch("savepoint" in sql ? queries : [reusePlans(sql), ...queries]);
  return answers.at(-1) as postgres.RowList<Rows>;
}
