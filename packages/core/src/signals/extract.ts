import { extract } from "@muster/agents/extract/extract";
import { withMentions } from "@muster/agents/extract/review";
import { toCandidates } from "@muster/agents/fuse/candidates";
import type { Candidate, Instant } from "@muster/schema";
import type { ExtractionRow, SignalRow } from "@muster/schema/tables/signals";
import type { StageJob } from "../runs/tree.ts";
import { insertRows } from "../store/bulk.ts";
import type { Context } from "../store/context.ts";
import { lock } from "../store/locks.ts";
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
  const context = { ...options, now: row.received_at };
  const findings = withMentions(extract(signal, context), row.mentions ?? [], signal, context);
  return toCandidates(signal, findings, { signal: row.id, owner: row.owner, started: row.started });
}

export async function saveExtractions({ sql }: Context, extractions: ExtractionRow[]): Promise<void> {
  await insertRows(
    sql,
    "extractions",
    extractions.filter(({ candidates }) => candidates.length),
    sql`on conflict do nothing`,
  );
}

/** Of each signal, the last version that the run brought. */
export function loadExtractions({ sql }: Context, run: number): Promise<ExtractionRow[]> {
  return sql<ExtractionRow[]>`
    select distinct on (signal_id) * from extractions where run_id = ${run} order by signal_id desc, revision desc`;
}

/**
 * Takes the fusion lock and these extractions out of the store. Returns those that no twin has taken and that are of
 * their signal's latest version: a newer version's own run fuses that.
 */
export async function takeExtractions({ sql, run }: Context, slice: ExtractionRow[]): Promise<ExtractionRow[]> {
  const taking = sql<{ signal_id: number; revision: number | null }[]>`
    delete from extractions
    where run_id = ${run?.id ?? null} and signal_id = any(${slice.map((row) => row.signal_id)}::bigint[])
    returning signal_id, (select revision from signals where id = signal_id and revision = extractions.revision)`;
  const [, taken] = await Promise.all([lock(sql, "fusion"), taking]);
  const current = new Set(taken.map(({ signal_id, revision }) => `${signal_id} ${revision}`));
  return slice.filter(({ signal_id, revision }) => current.has(`${signal_id} ${revision}`));
}
