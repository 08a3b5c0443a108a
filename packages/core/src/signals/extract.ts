import { extract } from "@muster/agents/extract/extract";
import { withMentions } from "@muster/agents/extract/review";
import { toCandidates } from "@muster/agents/fuse/candidates";
import type { Candidate, Instant, Signal } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables";
import { mailText } from "@muster/sources/mail/new-text";
import type { signalColumns } from "@muster/store/queries/signals";

/** As many as one row of extractions holds, and as Fuse places at once. */
export const CANDIDATES_IN_A_PART = 100;

export type Extractable = SignalColumns &
  Pick<SignalRow, "id" | "owner" | "started" | "revision" | "received_at" | "mentions">;

export function candidatesOf(row: Extractable, options: { zone: string; since?: Instant }): Candidate[] {
  const signal = toSignal(row);
  const context = { ...options, now: row.received_at, mailText };
  const findings = withMentions(extract(signal, context), row.mentions ?? [], signal, context);
  return toCandidates(signal, findings, { signal: row.id, owner: row.owner, started: row.started });
}

export type SignalColumns = Pick<SignalRow, keyof typeof signalColumns>;

export function toColumns({ source, id, kind, title, body, at, state, ...fields }: Signal): SignalColumns {
  return { source, source_id: id, kind, title, body, at, state, fields };
}

export function toSignal({ source, source_id, kind, title, body, at, state, fields }: SignalColumns): Signal {
  return { source, id: source_id, kind, title, body, at, state, ...fields };
}
