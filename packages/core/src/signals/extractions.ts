// What Extract found, on its way to Fuse.
import type { Candidate } from "@muster/schema";
import type { ExtractionRow } from "@muster/schema/tables/signals";
import { lock, lockShared, recordset } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

/** As many as one row holds, and as Fuse places at once. */
export const CANDIDATES_IN_A_PART = 100;

/** Leaves out those whose signal has been forgotten since it was loaded. */
export async function saveExtractions({ sql }: Context, extractions: ExtractionRow[]): Promise<void> {
  const saving = sql`
    insert into extractions select found.* from ${recordset(sql, "extractions", extractions)} found
    where (select true from signals where id = signal_id) on conflict do nothing`;
  await Promise.all([lockShared(sql, "forget"), saving]);
}

/** `in_parts`: this version or the one before has too many candidates for one transaction. */
export type NextExtraction = ExtractionRow & { in_parts: boolean };

/** Of each signal, the next part of the last version that the run brought. */
export function loadExtractions({ sql }: Context, run: number): Promise<NextExtraction[]> {
  return sql<NextExtraction[]>`
    select *, parts > 1 or (revision > 1 and (
      select true from candidates where signal_id = next.signal_id offset ${CANDIDATES_IN_A_PART} limit 1) is true) as in_parts
    from (select distinct on (signal_id) * from extractions where run_id = ${run} order by signal_id, revision desc, part) next`;
}

/** That part of the same version, unless it has been taken. */
export function loadPart({ sql }: Context, of: ExtractionRow, part: number): Promise<ExtractionRow[]> {
  return sql<ExtractionRow[]>`
    select * from extractions
    where run_id = ${of.run_id} and signal_id = ${of.signal_id} and revision = ${of.revision} and part = ${part}`;
}

/**
 * Takes the fusion lock and these extractions out of the store: whole versions, or one part. Returns those that no twin
 * has taken and that are of their signal's latest version: a newer version's own run fuses that.
 */
export async function takeExtractions({ sql, run }: Context, slice: ExtractionRow[]): Promise<ExtractionRow[]> {
  const unfinished = slice.find(({ part, parts }) => part + 1 < parts);
  const taking = sql<{ signal_id: number; revision: number | null; part: number }[]>`
    delete from extractions
    where run_id = ${run?.id ?? null} and signal_id = any(${slice.map((row) => row.signal_id)}::bigint[])
      and ${unfinished ? sql`part = ${unfinished.part}` : sql`true`}
    returning signal_id, part, (select revision from signals where id = signal_id and revision = extractions.revision)`;
  const [, taken] = await Promise.all([lock(sql, "fusion"), taking]);
  const keyOf = ({ signal_id, revision, part }: (typeof taken)[number]): string => `${signal_id} ${revision} ${part}`;
  const current = new Set(taken.map(keyOf));
  return slice.filter((row) => current.has(keyOf(row)));
}

/** The slots that earlier versions have in tasks. Under the lock, since a slice of one may still be under way. */
export async function placedSlots({ sql }: Context, { signal_id }: ExtractionRow): Promise<string[]> {
  const slots = sql<
    { slot: string }[]
  >`select slot from candidates where signal_id = ${signal_id} and task_id is not null`;
  const [, rows] = await Promise.all([lock(sql, "fusion"), slots]);
  return rows.map(({ slot }) => slot);
}

/** Takes the fusion lock, and gives those slots' candidates as Fuse must get them to withdraw them. */
export async function withdrawals({ sql }: Context, by: ExtractionRow, slots: string[]): Promise<Candidate[]> {
  const stored = sql<{ data: Candidate }[]>`
    select data from candidates where signal_id = ${by.signal_id} and slot = any(${slots}) and task_id is not null
      and (select revision from signals where id = ${by.signal_id}) = ${by.revision}`;
  const [, rows] = await Promise.all([lock(sql, "fusion"), stored]);
  return rows.map(({ data }) => ({ ...data, dropped: "It is no longer in its signal." }));
}
