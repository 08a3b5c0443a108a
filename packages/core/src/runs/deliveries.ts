import type { Arrival } from "@muster/agents/ingest/ingest";
import { readDelivery } from "@muster/connectors";
import type { Delivery, Reading, Reject, Signal } from "@muster/schema";
import type { DeliveryRow } from "@muster/schema/tables/runs";
import type { SignalRow } from "@muster/schema/tables/signals";
import { deliveryOfSignal, OWN_SIGNAL_HINT } from "@muster/sources";
import { chunk, uniq } from "es-toolkit";
import { type Fragment, hex, insertRows, isTransaction, type Pool, type Sql } from "../legacy-sql.ts";
import { batched } from "../runtime/batched.ts";
import type { Context } from "../runtime/context.ts";
import type { StageJob } from "../runtime/tree.ts";
import { SIGNAL_COLUMNS, toSignal } from "../signals/rows.ts";

export { deliveryOfSignal, OWN_SIGNAL_HINT };

/** That hint's value for what is left of a delivery once a part of it was forgotten. */
const ALREADY_READ = "reading";

/** Input of this many bytes or characters can hold thousands of tasks, however few records it has. */
export const LONG_INPUT = 500_000;

/** A delivery that gives this reading. */
export function deliveryOfReading(reading: Reading): Pick<DeliveryRow, "bytes" | "hints"> {
  const inBase64 = <Item extends { raw?: Uint8Array }>(item: Item): object => ({
    ...item,
    raw: item.raw && Buffer.from(item.raw).toString("base64"),
  });
  const [signals, rejects] = [reading.signals.map(inBase64), reading.rejects.map(inBase64)];
  return {
    bytes: Buffer.from(JSON.stringify({ ...reading, signals, rejects })),
    hints: { [OWN_SIGNAL_HINT]: ALREADY_READ },
  };
}

export async function readStored({ name, bytes, line, hints }: DeliveryRow, zone: string): Promise<Reading> {
  if (hints?.[OWN_SIGNAL_HINT] === undefined) {
    return readDelivery({ name, bytes, line: line ?? undefined, hints: hints ?? undefined }, { zone });
  }
  if (hints[OWN_SIGNAL_HINT] === ALREADY_READ) {
    const withBytes = (key: string, value: string): unknown => (key === "raw" ? Buffer.from(value, "base64") : value);
    return JSON.parse(new TextDecoder().decode(bytes), withBytes);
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
  { sql, runtime, now, actor }: Context,
  deliveries: (Delivery & { chunk?: number })[],
  { shared, run = null }: { shared: boolean; run?: number | null },
): Promise<void> {
  const rows = deliveries.map(({ name, bytes, line = null, hints = null, chunk: branch = null }) => ({
    ...{ name, bytes, line, hints, run_id: run, chunk: branch },
    ...{ added_by: actor, shared, received_at: now },
  }));
  await (isTransaction(sql) ? insertDeliveries(sql, rows) : Promise.all(rows.map(runtime.intake)));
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
): Promise<{ chunks: number; records: number; bytes: number }> {
  const deal = dealer();
  const held: (Part & { chunk: number })[] = [];
  const total = { chunks: 1, records: 0, bytes: 0 };
  for await (const part of parts) {
    const branch = deal({ records: part.records, size: part.bytes.length });
    if (branch === total.chunks) await deliver(context, held.splice(0), to);
    held.push({ ...part, chunk: branch });
    total.chunks = branch + 1;
    total.records += part.records;
    total.bytes += part.bytes.length;
  }
  await deliver(context, held, to);
  return total;
}

/** A cancelled run keeps its deliveries for a retry, but nobody waits for them. */
export function waitingDeliveries(sql: Sql): Fragment {
  return sql`deliveries where not exists (select from runs where runs.id = run_id and status = 'cancelled')`;
}

/** `version` is Postgres's own, and changes with every write. */
type Versioned = DeliveryRow & { version: string };

export function loadDeliveries({ sql }: Context, { run, chunk: branch }: StageJob): Promise<Versioned[]> {
  return sql<Versioned[]>`
    select *, xmin::text as version from deliveries where run_id = ${run} and chunk = ${branch} order by alerting desc, id`;
}

/**
 * Says whether they were all as they had been loaded: `forget` or a twin may have come between. It is sent at once, so
 * that no savepoint that is made after this call can undo it.
 */
export async function removeDeliveries({ sql }: Context, loaded: Versioned[]): Promise<boolean> {
  const removed = await sql`
    delete from deliveries
    where id = any(${loaded.map(({ id }) => id)}::bigint[]) and xmin::text = any(${uniq(loaded.map(({ version }) => version))}::text[])`.execute();
  return removed.count === loaded.length;
}

export type SetAside = Reject & Arrival & { hints?: Record<string, string> | null; source?: string };

export async function setAside({ sql, run }: Context, items: SetAside[]): Promise<void> {
  const rows = items.map(({ file, line, cause, raw, hints = null, source = null, added_by, shared, received_at }) => ({
    ...{ run_id: run?.id, file, line, cause, raw: hex(raw), hints, source },
    ...{ added_by, shared, received_at, owner: shared ? null : added_by },
  }));
  await insertRows(sql, "rejects", rows);
}

export function sourcesOf({ signals }: Reading): string[] {
  return uniq(signals.map(({ signal }) => signal.source));
}

/** The records of a delivery that could not be read. */
export function unreadRecords(reading: Reading, delivery: DeliveryRow): SetAside[] {
  const [source, ...others] = sourcesOf(reading);
  // Records in Muster's own format have nothing in common but their request.
  const isOneSource = !others.length && delivery.hints?.format !== "muster";
  return reading.rejects.map((reject) => ({ ...delivery, source: isOneSource ? source : undefined, ...reject }));
}

/** A signal that was read well, but that an agent or the store failed on. */
export function failedSignal(signal: Signal, arrival: Arrival, cause: string): SetAside {
  const { name, bytes, hints } = deliveryOfSignal(signal);
  return { ...arrival, file: `${name} ${signal.id}`, line: null, cause, raw: bytes, hints };
}

export async function setStoredSignalsAside(
  context: Context,
  failures: { id: number; cause: string }[],
): Promise<void> {
  const { sql } = context;
  for (const { id, cause } of failures) {
    // With no hash, it will not pass for a duplicate when it is sent again or replayed. Nor is it set aside for each part.
    const rows = await sql<SignalRow[]>`
      update signals set hash = '' where id = ${id} and hash <> ''
      returning ${sql([...SIGNAL_COLUMNS])}, owner, added_by, received_at`;
    const items = rows.map((row) =>
      failedSignal(toSignal(row), { added_by: row.added_by, received_at: row.received_at, shared: !row.owner }, cause),
    );
    await setAside(context, items);
  }
}
