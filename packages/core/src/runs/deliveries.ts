// The input of runs: stored as deliveries, read, and where that fails set aside as rejects.
import type { Arrival } from "@muster/agents/ingest/ingest";
import { readDelivery } from "@muster/connectors";
import type { Delivery, Reading, Reject, Signal } from "@muster/schema";
import type { DeliveryRow } from "@muster/schema/tables";
import { deliveryOfSignal, OWN_SIGNAL_HINT } from "@muster/sources";
import { BYTES_IN_A_CHUNK, RECORDS_IN_A_CHUNK } from "@muster/store/queries/deliveries";
import { uniq } from "es-toolkit";
import { insertDeliveries } from "../runtime/batched.ts";
import type { Context, SystemContext } from "../runtime/context.ts";
import { toSignal } from "../signals/extract.ts";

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
  const own = hints?.[OWN_SIGNAL_HINT];
  if (own === undefined)
    return readDelivery({ name, bytes, line: line ?? undefined, hints: hints ?? undefined }, { zone });
  const text = new TextDecoder().decode(bytes);
  if (own !== ALREADY_READ) return { signals: [{ signal: JSON.parse(text) }], members: [], rejects: [], warnings: [] };
  return JSON.parse(text, (key, value) => (key === "raw" ? Buffer.from(value, "base64") : value));
}

export interface DeliveryOptions {
  shared?: boolean;
  /** The id of the source that was polled for it. */
  brought_by?: number | null;
  run?: number | null;
}

/** Stores input, which may be acknowledged once this commits. With no run, the next gathered run takes it. */
export async function deliver(
  { store, runtime, now, actor }: Context,
  deliveries: (Delivery & { chunk?: number })[],
  { shared = false, brought_by = null, run = null }: DeliveryOptions,
): Promise<void> {
  const rows = deliveries.map(({ name, bytes, line = null, hints = null, chunk = null }) => ({
    ...{ name, bytes, line, hints, run_id: run, chunk },
    ...{ added_by: actor, brought_by, shared, received_at: now },
  }));
  await (store.isInTransaction ? insertDeliveries(store, rows) : Promise.all(rows.map(runtime.intake)));
}

interface Sized {
  records: number;
  size: number;
}

/** Gives deliveries, in order, their branches of a run. */
function chunkCounter(): (part: Sized) => number {
  let branch = { chunk: 0, records: 0, size: 0 };
  return (part) => {
    const isFull = branch.records + part.records > RECORDS_IN_A_CHUNK || branch.size + part.size > BYTES_IN_A_CHUNK;
    if (isFull && branch.size) branch = { chunk: branch.chunk + 1, records: 0, size: 0 };
    branch.records += part.records;
    branch.size += part.size;
    return branch.chunk;
  };
}

export function inChunks<Item extends Sized>(parts: Item[]): (Item & { chunk: number })[] {
  const chunkOf = chunkCounter();
  return parts.map((part) => ({ ...part, chunk: chunkOf(part) }));
}

/** A delivery, and about how many records it holds. */
export type Part = Delivery & { records: number };

/** Stores each branch once it is full, since all that an upload unzips to would not fit in memory. */
export async function deliverInChunks(
  context: Context,
  parts: Iterable<Part> | AsyncIterable<Part>,
  to: DeliveryOptions,
): Promise<{ chunks: number; records: number; bytes: number }> {
  const chunkOf = chunkCounter();
  const held: (Part & { chunk: number })[] = [];
  const total = { chunks: 1, records: 0, bytes: 0 };
  for await (const part of parts) {
    const branch = chunkOf({ records: part.records, size: part.bytes.length });
    if (branch === total.chunks) await deliver(context, held.splice(0), to);
    held.push({ ...part, chunk: branch });
    total.chunks = branch + 1;
    total.records += part.records;
    total.bytes += part.bytes.length;
  }
  await deliver(context, held, to);
  return total;
}

export type SetAside = Reject & Arrival & { hints?: Record<string, string> | null; source?: string };

export async function setAside({ store, run }: Context, items: SetAside[]): Promise<void> {
  const rows = items.map(({ file, line, cause, raw, hints = null, source = null, added_by, shared, received_at }) => ({
    ...{ run_id: run?.id as number, file, line, cause, raw, hints, source },
    ...{ added_by, shared, received_at, owner: shared ? null : added_by },
  }));
  await store.deliveries.insertRejects(rows);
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

/** Each goes only once, however many of its parts fail. */
export async function setStoredSignalsAside(context: SystemContext, causes: Map<number, string>): Promise<void> {
  for (const [id, cause] of causes) {
    const row = await context.store.deliveries.markRejectedIfNotYet(id);
    if (!row) continue;
    const arrival = { added_by: row.added_by, received_at: row.received_at, shared: !row.owner };
    await setAside(context, [failedSignal(toSignal(row), arrival, cause)]);
  }
}
