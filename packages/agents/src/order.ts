import type { Candidate } from "@muster/schema";

type Ordered = Pick<Candidate, "started" | "source" | "source_id">;

/** By code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Oldest first, so that an item usually comes before the talk about it, whatever order the files had. */
export function byFusionOrder(a: Ordered, b: Ordered): number {
  return compareText(a.started, b.started) || compareText(a.source, b.source) || compareText(a.source_id, b.source_id);
}

export function bySourceOrder(a: Candidate, b: Candidate): number {
  return byFusionOrder(a, b) || compareText(a.slot, b.slot);
}

/** The signals that have candidates, in the order in which Fuse takes them. */
export function inFusionOrder<Extraction extends { candidates: Candidate[] }>(extractions: Extraction[]): Extraction[] {
  const first = ({ candidates }: Extraction): Candidate => candidates[0] as Candidate;
  return extractions.filter(first).sort((a, b) => byFusionOrder(first(a), first(b)));
}
