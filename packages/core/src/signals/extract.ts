import type { Message } from "@muster/agents/extract/parts";
import type { Signal } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables";

import type { signalColumns } from "@muster/store/queries/signals";

/** As many as one row of extractions holds, and as Fuse places at once. */
export const CANDIDATES_IN_A_PART = 100;

export type Extractable = SignalColumns & Pick<SignalRow, "id" | "owner" | "started" | "revision" | "received_at">;

export type StoredMessage = Message & Pick<SignalRow, "revision">;

export function toMessage(row: Extractable): StoredMessage {
  const { id: number, owner, started, revision, received_at } = row;
  return { signal: toSignal(row), number, owner, started, revision, received_at };
}

export type SignalColumns = Pick<SignalRow, keyof typeof signalColumns>;

export function toColumns({ source, id, kind, title, body, at, state, ...fields }: Signal): SignalColumns {
  return { source, source_id: id, kind, title, body, at, state, fields };
}

export function toSignal({ source, source_id, kind, title, body, at, state, fields }: SignalColumns): Signal {
  return { source, id: source_id, kind, title, body, at, state, ...fields };
}
