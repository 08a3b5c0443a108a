import type { Arrival } from "@muster/agents/ingest/ingest";
import type { Reject, Signal } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables/signals";
import { SIGNAL_COLUMNS, toSignal } from "../signals/rows.ts";
import { hex, insertRows } from "../store/bulk.ts";
import type { Context } from "../store/context.ts";
import { deliveryOfSignal } from "./deliveries.ts";

export type SetAside = Reject & Arrival & { hints?: Record<string, string> | null };

export async function setAside({ sql, run }: Context, items: SetAside[]): Promise<void> {
  const rows = items.map(({ file, line, cause, raw, hints = null, added_by, shared, received_at }) => ({
    ...{ run_id: run?.id, file, line, cause, raw: hex(raw), hints },
    ...{ added_by, shared, received_at, owner: shared ? null : added_by },
  }));
  await insertRows(sql, "rejects", rows);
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
    // With no hash, it will not pass for a duplicate when it is sent again or replayed.
    const rows = await sql<SignalRow[]>`
      update signals set hash = '' where id = ${id} returning ${sql([...SIGNAL_COLUMNS])}, owner, added_by, received_at`;
    const items = rows.map((row) =>
      failedSignal(toSignal(row), { added_by: row.added_by, received_at: row.received_at, shared: !row.owner }, cause),
    );
    await setAside(context, items);
  }
}
