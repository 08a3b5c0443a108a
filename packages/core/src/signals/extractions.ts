// What Extract found, on its way to Fuse.
import type { Candidate } from "@muster/schema";
import type { ExtractionRow } from "@muster/schema/tables";
import type { SystemContext } from "../runtime/context.ts";

/** That part of the same version, unless it has been taken. */
export function loadPart({ store }: SystemContext, of: ExtractionRow, part: number): Promise<ExtractionRow[]> {
  return store.extractions.part(of.run_id, of.signal_id, of.revision, of.read_at, part);
}

/**
 * Takes the fusion lock and these extractions out of the store: whole versions, or one part. Returns those that no twin
 * has taken and that are of their signal's latest version: a newer version's own run fuses that.
 */
export async function takeExtractions({ store, run }: SystemContext, slice: ExtractionRow[]): Promise<ExtractionRow[]> {
  const unfinished = slice.find(({ part, parts }) => part + 1 < parts);
  const signals = slice.map((row) => row.signal_id);
  await store.locks.fusion();
  const taken = await store.extractions.take(run?.id, signals, unfinished?.part);
  const keyOf = ({ signal_id, revision, part }: (typeof taken)[number]): string => `${signal_id} ${revision} ${part}`;
  const current = new Set(taken.map(keyOf));
  return slice.filter((row) => current.has(keyOf(row)));
}

/** The slots that earlier versions have in tasks. Under the lock, since a slice of one may still be under way. */
export async function placedSlots({ store }: SystemContext, { signal_id }: ExtractionRow): Promise<string[]> {
  await store.locks.fusion();
  return store.extractions.placedSlots(signal_id);
}

/** Takes the fusion lock, and gives those slots' candidates as Fuse must get them to withdraw them. */
export async function withdrawals({ store }: SystemContext, by: ExtractionRow, slots: string[]): Promise<Candidate[]> {
  await store.locks.fusion();
  const placed = await store.extractions.placedIfLatest(by.signal_id, by.revision, slots);
  return placed.map((candidate) => ({ ...candidate, dropped: "It is no longer in its signal." }));
}
