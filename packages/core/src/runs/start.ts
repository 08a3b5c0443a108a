import type { Instant } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables/runs";
import type { Fragment, Sql } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { deliverInChunks, LONG_INPUT, type Part } from "./deliveries.ts";

const BULK_FROM = 50;

interface RunOptions {
  parts?: Iterable<Part> | AsyncIterable<Part>;
  full?: boolean;
  since?: Instant;
  shared?: boolean;
}

export async function insertRun(sql: Sql, run: Partial<RunRow>): Promise<number> {
  const [{ id }] = await sql<[{ id: number }]>`insert into runs ${sql(run)} returning id`;
  return id;
}

/** Gives the run the stale tasks that have none. */
export function collectEdits(sql: Sql, run: number | Fragment): Fragment {
  return sql`
    update stale set run_id = ${run}
    where ${run}::int is not null and ctid = any(array(select ctid from stale where run_id is null for update skip locked))`;
}

/** Stores a run with its deliveries, in a transaction. The dispatcher gives it a job tree after the commit. */
export async function startRun(
  context: Context,
  { parts = [], full, since, shared = false }: RunOptions,
): Promise<number> {
  const run: Partial<RunRow> = {
    mode: full ? "full" : "incremental",
    bulk: false,
    chunks: 1,
    requested_by: context.actor,
    since: since ?? null,
    created_at: context.now,
  };
  const id = await insertRun(context.sql, run);
  const { chunks, records, bytes } = await deliverInChunks(context, parts, { shared, run: id });
  const bulk = full || records >= BULK_FROM || bytes >= LONG_INPUT;
  await context.sql`update runs set ${context.sql({ chunks, bulk })} where id = ${id}`;
  // An import may wait behind many others, and an urgent capture is among the edits.
  if (!bulk) await collectEdits(context.sql, id);
  return id;
}
