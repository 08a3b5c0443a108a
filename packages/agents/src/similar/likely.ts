import type { Scored } from "./shortlist.ts";

const MOST_SHOWN = 3;
const STRONG = 0.6;
const FAIR = 0.22;
/** The task in this place stands for what is merely on the same subject. */
const ALSO_RAN = 4;
const LEAD = 2.5;

/** A possible duplicate is a strong match, or a fair one that stands well clear of the rest of the list. */
export function isLikely(score: number, place: number, list: Scored[]): boolean {
  return place < MOST_SHOWN && (score >= STRONG || score >= Math.max(FAIR, LEAD * (list[ALSO_RAN]?.score ?? 0)));
}
