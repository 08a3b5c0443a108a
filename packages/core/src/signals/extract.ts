import { extract } from "@muster/agents/extract/extract";
import { withMentions } from "@muster/agents/extract/review";
import { toCandidates } from "@muster/agents/fuse/candidates";
import type { Candidate, Instant } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables/signals";
import { mailText } from "@muster/sources/mail/new-text";
import type { Context } from "../runtime/context.ts";
import type { StageJob } from "../runtime/tree.ts";

import { SIGNAL_COLUMNS, type SignalColumns, toSignal } from "./rows.ts";

const ORIGIN = ["id", "owner", "started", "revision", "received_at", "mentions"] as const;

export type Extractable = SignalColumns & Pick<SignalRow, (typeof ORIGIN)[number]>;

export function loadExtractable({ sql }: Context, which: StageJob | number[]): Promise<Extractable[]> {
  const condition = Array.isArray(which)
    ? sql`id = any(${which})`
    : sql`run_id = ${which.run} and chunk = ${which.chunk}`;
  return sql<Extractable[]>`select ${sql([...SIGNAL_COLUMNS, ...ORIGIN])} from signals where ${condition}`;
}

export function candidatesOf(row: Extractable, options: { zone: string; since?: Instant }): Candidate[] {
  const signal = toSignal(row);
  const context = { ...options, now: row.received_at, mailText };
  const findings = withMentions(extract(signal, context), row.mentions ?? [], signal, context);
  return toCandidates(signal, findings, { signal: row.id, owner: row.owner, started: row.started });
}
