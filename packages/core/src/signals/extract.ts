import { extract } from "@muster/agents/extract/extract";
import { withMentions } from "@muster/agents/extract/review";
import { toCandidates } from "@muster/agents/fuse/candidates";
import type { Candidate, Instant } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables/signals";
import { mailText } from "@muster/sources/mail/new-text";
import { type SignalColumns, toSignal } from "./rows.ts";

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
