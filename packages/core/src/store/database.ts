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

const POOLS = {
  // A plan that was cached while a table was empty would scan it once it is full.
  general: { max: 8, planning: { plan_cache_mode: "force_custom_plan" } },
  // Its plans are cached, so they must take an index even while a table is tiny.
  keyed: { max: 10, planning: { plan_cache_mode: "force_generic_plan", enable_seqscan: "off" } },
};

export function openPool(url: string, kind: keyof typeof POOLS = "general", socket?: Dial): Pool {
  const { max, planning } = POOLS[kind];
  return connectPostgres(url, {
    socket: socket as never,
    max,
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
      ...planning,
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

/** A constant that Postgres can plan by. A plan that is reused knows no parameters. */
export function literal(sql: Sql, value: number): Fragment {
  return sql.unsafe(String(value));
}

export function isTransaction(sql: Sql): sql is Transaction {
  return "savepoint" in sql;
}
