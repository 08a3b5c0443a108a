import type { Instant } from "@muster/schema";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import type { RunRow } from "@muster/schema/tables/runs";
import type { Context } from "../store/context.ts";
import type { Pool, Sql } from "../store/database.ts";
import { deliverInChunks, inChunks, type Part } from "./deliveries.ts";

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
async function collectEdits(sql: Sql, run: number): Promise<void> {
  await sql`
    update stale set run_id = ${run}
    where ctid = any(array(select ctid from stale where run_id is null for update skip locked))`;
}

async function assignDeliveries(sql: Sql, run: number, dealt: { id: number; chunk: number }[]): Promise<void> {
  await sql`
    update deliveries set run_id = ${run}, chunk = dealt.chunk
    from unnest(${dealt.map(({ id }) => id)}::bigint[], ${dealt.map(({ chunk }) => chunk)}::int[]) dealt (id, chunk)
    where deliveries.id = dealt.id and run_id is null`;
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
  const { chunks, records } = await deliverInChunks(context, parts, { shared, run: id });
  const bulk = full || records >= BULK_FROM;
  await context.sql`update runs set ${context.sql({ chunks, bulk })} where id = ${id}`;
  // An import may wait behind many others, and an urgent capture is among the edits.
  if (!bulk) await collectEdits(context.sql, id);
  return id;
}

/**
 * Makes a run of the deliveries and stale tasks that have none. A lone one starts at once. Those that arrive while a
 * run is young share the next, and the answer is then `busy`. Beside another, a run counts as young for longer.
 */
export async function gatherRun(pool: Pool, now: Instant): Promise<"started" | "busy" | "idle"> {
  // With the run first, Postgres sees that its index has them in order.
  const runless = pool`from deliveries where run_id is null order by run_id, id`;
  const [{ waiting, busy }] = await pool<[{ waiting: boolean; busy: boolean | null }]>`
    select (select id ${runless} limit 1) is not null or exists (select from stale where run_id is null) as waiting,
      max(coalesce(enqueued_at, now()))
        > now() - case when count(*) > 1 then interval '1 second' else interval '0.1 seconds' end as busy
    from runs where mode = 'gathered' and status in ('queued', 'running')`;
  if (!waiting) return "idle";
  if (busy) return "busy";
  return pool.begin(async (sql) => {
    const [deliveries, stale] = await Promise.all([
      sql<{ id: number; records: number; size: number }[]>`
        select id, 1 as records, octet_length(bytes) as size ${runless}
        limit ${SIGNALS_IN_A_RUN} for update skip locked`,
      sql`select from stale where run_id is null limit 1 for update skip locked`,
    ]);
    const dealt = inChunks(deliveries);
    if (!dealt.length && !stale.length) return "idle";
    // Edits alone need no branch.
    const chunks = (dealt.at(-1)?.chunk ?? -1) + 1;
    const id = await insertRun(sql, { mode: "gathered", bulk: false, chunks, created_at: now });
    await Promise.all([collectEdits(sql, id), dealt.length && assignDeliveries(sql, id, dealt)]);
    return "started";
  });
}
