import type { Arrival } from "@muster/agents/ingest/ingest";
import type { Reading, Reject, Signal } from "@muster/schema";
import type { DeliveryRow } from "@muster/schema/tables/runs";
import type { SignalRow } from "@muster/schema/tables/signals";
import { uniq } from "es-toolkit";
import { hex, insertRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { SIGNAL_COLUMNS, toSignal } from "../signals/rows.ts";
import { deliveryOfSignal } from "./deliveries.ts";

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
