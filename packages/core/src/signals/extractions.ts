// What Extract reads, and what it found on its way to Fuse.
import type { Candidate } from "@muster/schema";
import type { ExtractionRow } from "@muster/schema/tables";
import type { Context, SystemContext } from "../runtime/context.ts";
import type { StageJob } from "../runtime/dispatcher.ts";
import { asSystem } from "../runtime/system.ts";
import { CANDIDATES_IN_A_PART, type Extractable } from "./extract.ts";

export function loadExtractable(context: Context, which: StageJob | number[]): Promise<Extractable[]> {
  const { signals } = asSystem(context).store;
  return Array.isArray(which) ? signals.withIds(which) : signals.inChunk(which.run, which.chunk);
}

/** Leaves out those whose signal has been forgotten since it was loaded. */
export async function saveExtractions({ store }: SystemContext, extractions: ExtractionRow[]): Promise<void> {
  await store.extractions.insertUnlessForgotten(extractions);
}

/** `in_parts`: this version or the one before has too many candidates for one transaction. */
export type NextExtraction = ExtractionRow & { in_parts: boolean };

export function loadExtractions({ store }: SystemContext, run: number): Promise<NextExtraction[]> {
  return store.extractions.next(run, CANDIDATES_IN_A_PART);
}

/** That part of the same version, unless it has been taken. */
export function loadPart({ store }: SystemContext, of: ExtractionRow, part: number): Promise<ExtractionRow[]> {
  return store.extractions.part(of.run_id, of.signal_id, of.revision, part);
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
