import { identifiersConflict, identifiersIn } from "../fuse/identifiers.ts";
import type { Scored } from "./shortlist.ts";

const MOST_SHOWN = 3;
const STRONG = 0.5;
const FAIR = 0.2;
/** An alert and a chat message about it share few words. */
const WEAK = 0.12;
/** How many times the score of the third task, which stands for what is merely on the same subject. */
const LEAD = 2;

/** A possible duplicate is a strong match, a fair one well clear of the rest, or the best one if it came just before. */
export function standsOut(list: Scored[], place: number, mayEcho: boolean): boolean {
  const score = list[place]?.score ?? 0;
  if (place === 0 && mayEcho && score >= WEAK) return true;
  return place < MOST_SHOWN && (score >= STRONG || score >= Math.max(FAIR, LEAD * (list[2]?.score ?? 0)));
}

/** "Disk full on db-1" is much like "Disk full on db-2", and surely another problem. */
export function titlesConflict(title: string, other: string): boolean {
  return identifiersConflict(identifiersIn(title, ""), identifiersIn(other, ""));
}
