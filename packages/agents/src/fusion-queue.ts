import type { Candidate } from "@muster/schema";
import type { Fusion } from "./fuse/fuse.ts";
import { byFusionOrder } from "./order.ts";

/** The signals that have candidates, in the order in which Fuse takes them. */
export function inFusionOrder<Extraction extends { candidates: Candidate[] }>(extractions: Extraction[]): Extraction[] {
  const first = ({ candidates }: Extraction): Candidate => candidates[0] as Candidate;
  return extractions.filter(first).sort((a, b) => byFusionOrder(first(a), first(b)));
}

/** Where each candidate ends up, if one fusion placed it more than once. */
export function finalPlacements({ placed }: Fusion): Fusion["placed"] {
  return [
    ...new Map(
      placed.map((placement) => [`${placement.candidate.signal} ${placement.candidate.slot}`, placement]),
    ).values(),
  ];
}
