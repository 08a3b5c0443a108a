import type { Delivery, Reading, Signal } from "@muster/schema";
import type { DeliveryRow } from "@muster/schema/tables/runs";
import { readDelivery } from "@muster/sources";
import { chunk } from "es-toolkit";
import { batched } from "../store/batched.ts";
import type { Context } from "../store/context.ts";
import { type Fragment, isTransaction, type Pool, type Sql } from "../store/database.ts";
import type { StageJob } from "./tree.ts";

/** Marks bytes that Muster wrote itself, which are trusted unread. No caller may send it. */
export const OWN_SIGNAL_HINT = "own_signal";

export function deliveryOfSignal(signal: Signal): Delivery {
  return { name: signal.source, bytes: Buffer.from(JSON.stringify(signal)), hints: { [OWN_SIGNAL_HINT]: "" } };
}

export async function readStored({ name, bytes, line, hints }: DeliveryRow, zone: string): Promise<Reading> {
  if (hints?.[OWN_SIGNAL_HINT] === undefined) {
    return readDelivery({ name, bytes, line: line ?? undefined, hints: hints ?? undefined }, { zone });
  }
  const signal: Signal = JSON.parse(new TextDecoder().decode(bytes));
  return { signals: [{ signal }], members: [], rejects: [], warnings: [] };
}

type NewDelivery = Omit<DeliveryRow, "id" | "alerting">;

/** With plain parameters, since JSON would carry the bytes less directly. A statement takes only so many. */
async function insertDeliveries(sql: Sql, rows: NewDelivery[]): Promise<never[]> {
  for (const batch of chunk(rows, 100)) await sql`insert into deliveries ${sql(batch)}`;
  return [];
}

export type Intake = (delivery: NewDelivery) => Promise<void>;

/** Deliveries that arrive together, in no transaction, share one flush to disk. */
export function intakeOf(pool: Pool): Intake {
  return batched(
    (rows) => insertDeliveries(pool, rows),
    ({ bytes }) => bytes.length,
  );
}

/** Stores input, which may be acknowledged once this commits. With no run, the next gathered run takes it. */
export async function deliver(
  { sql, store, now, actor }: Context,
  deliveries: (Delivery & { chunk?: number })[],
  { shared, run = null }: { shared: boolean; run?: number | null },
): Promise<void> {
  const rows = deliveries.map(({ name, bytes, line = null, hints = null, chunk: branch = null }) => ({
    ...{ name, bytes, line, hints, run_id: run, chunk: branch },
    ...{ added_by: actor, shared, received_at: now },
  }));
  await (isTransaction(sql) ? insertDeliveries(sql, rows) : Promise.all(rows.map(store.intake)));
}

export const RECORDS_IN_A_CHUNK = 250;
export const BYTES_IN_A_CHUNK = 4 * 2 ** 20;

interface Sized {
  records: number;
  size: number;
}

/** Gives deliveries, in order, their branches of a run. */
function dealer(): (part: Sized) => number {
  let branch = { chunk: 0, records: 0, size: 0 };
  return (part) => {
    const isFull = branch.records + part.records > RECORDS_IN_A_CHUNK || branch.size + part.size > BYTES_IN_A_CHUNK;
    if (isFull && branch.size) branch = { chunk: branch.chunk + 1, records: 0, size: 0 };
    branch.records += part.records;
    branch.size += part.size;
    return branch.chunk;
  };
}

export function inChunks<Dealt extends Sized>(parts: Dealt[]): (Dealt & { chunk: number })[] {
  const deal = dealer();
  return parts.map((part) => ({ ...part, chunk: deal(part) }));
}

/** A delivery, and about how many records it holds. */
export type Part = Delivery & { records: number };

/** Stores each branch once it is full, since all that an upload unzips to would not fit in memory. */
export async function deliverInChunks(
  context: Context,
  parts: Iterable<Part> | AsyncIterable<Part>,
  to: { shared: boolean; run: number },
): Promise<{ chunks: number; records: number }> {
  const deal = dealer();
  const held: (Part & { chunk: number })[] = [];
  const total = { chunks: 1, records: 0 };
  for await (const part of parts) {
    const branch = deal({ records: part.records, size: part.bytes.length });
    if (branch === total.chunks) await deliver(context, held.splice(0), to);
    held.push({ ...part, chunk: branch });
    total.chunks = branch + 1;
    total.records += part.records;
  }
  await deliver(context, held, to);
  return total;
}

/** A cancelled run keeps its deliveries for a retry, but nobody waits for them. */
export function waitingDeliveries(sql: Sql): Fragment {
  return sql`deliveries where not exists (select from runs where runs.id = run_id and status = 'cancelled')`;
}

export function loadDeliveries({ sql }: Context, { run, chunk: branch }: StageJob): Promise<DeliveryRow[]> {
  return sql<DeliveryRow[]>`
    select * from deliveries where run_id = ${run} and chunk = ${branch} order by alerting desc, id`;
}

/** It is sent at once, so that no savepoint that is made after this call can undo it. */
export async function removeDeliveries({ sql }: Context, { run, chunk: branch }: StageJob): Promise<void> {
  await sql`delete from deliveries where run_id = ${run} and chunk = ${branch}`.execute();
}
