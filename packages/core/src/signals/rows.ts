import type { Signal } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables/signals";

export const SIGNAL_COLUMNS = ["source", "source_id", "kind", "title", "body", "at", "state", "fields"] as const;

export type SignalColumns = Pick<SignalRow, (typeof SIGNAL_COLUMNS)[number]>;

export function toColumns({ source, id, kind, title, body, at, state, ...fields }: Signal): SignalColumns {
  return { source, source_id: id, kind, title, body, at, state, fields };
}

export function toSignal({ source, source_id, kind, title, body, at, state, fields }: SignalColumns): Signal {
  return { source, id: source_id, kind, title, body, at, state, ...fields };
}
