import type { Finding } from "@muster/schema";
import { intersection, maxBy, memoize } from "es-toolkit";
import { identifiersConflict, identifiersIn } from "../fuse/identifiers.ts";
import { digest } from "../fuse/names.ts";
import { plain } from "../language/sentences.ts";
import { distinctWords } from "../language/words.ts";
import { CHECKBOX } from "./outline.ts";

type Told = Pick<Finding, "quote" | "context">;

/** The share of the longer of two quotes that the other must have. */
const ENOUGH_OVERLAP = 0.6;
/** Only so many findings of a signal are compared loosely, which takes a time in their square. */
const MOST_REWORDED = 200;

/** The same whether or not it is ticked or struck through. */
function keyOf({ quote }: Told): string {
  return digest(plain(quote).replace(CHECKBOX, "").toLowerCase());
}

/** The slots of a signal's findings. Each takes that of the earlier one whose evidence it shares, and so keeps its task. */
export function slotsFor(findings: Told[], earlier: Finding[], isMessage: boolean, spared: Finding[] = []): string[] {
  const before = earlier.filter((finding) => finding.slot !== "remark" && !spared.includes(finding));
  const byQuote = Map.groupBy(before, keyOf);
  const slots = findings.map((finding) => byQuote.get(keyOf(finding))?.shift()?.slot);
  const free = new Set([...byQuote.values()].flat().slice(0, MOST_REWORDED));
  const wordsOf = memoize(({ quote }: Told) => distinctWords(quote));
  const identifiersOf = memoize(({ quote }: Told) => identifiersIn(quote, ""));
  const overlap = (a: Told, b: Told): number => {
    if (identifiersConflict(identifiersOf(a), identifiersOf(b))) return 0;
    if (a.context?.includes(b.quote) || b.context?.includes(a.quote)) return 1;
    return intersection(wordsOf(a), wordsOf(b)).length / Math.max(1, wordsOf(a).length, wordsOf(b).length);
  };
  // An edit rewords a message, but adds lines to a document.
  const enough = isMessage && findings.length === before.length ? 0 : ENOUGH_OVERLAP;
  const taken = new Set(earlier.map(({ slot }) => slot));
  return findings.map((finding, at) => {
    const closest = slots[at] ? undefined : maxBy([...free], (other) => overlap(finding, other));
    if (closest && overlap(finding, closest) >= enough && free.delete(closest)) return closest.slot;
    return slots[at] ?? newSlot(`work:${keyOf(finding)}`, at, taken);
  });
}

function newSlot(name: string, place: number, taken: Set<string>): string {
  const slot = taken.has(name) ? `${name}#${place}` : name;
  if (taken.has(slot)) return newSlot(slot, place, taken);
  taken.add(slot);
  return slot;
}
