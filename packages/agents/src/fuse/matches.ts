// Asks the judge which work is the same. That happens before Fuse takes its lock, and Fuse finds the answers in the marks.
import { type Candidate, isHidden, type Judge, type Same } from "@muster/schema";
import { round, sortBy, uniq } from "es-toolkit";
import { itemGist } from "../language/gist.ts";
import { byFusionOrder } from "../order.ts";
import { mayMatch, threadOf } from "./board.ts";

/** So many of the latest findings, and of the latest items, are compared with each new one. */
export const FINDINGS_COMPARED = 300;
export const ITEMS_COMPARED = 500;
/** A match that is less likely is not kept. */
const POSSIBLE = 0.3;

/** An item, or the candidates of one finding, the one with its title first. */
interface Work {
  candidates: [Candidate, ...Candidate[]];
  lead: Candidate;
  isTalk: boolean;
  /** Its place in fusion order, or -1 if it is stored. */
  turn: number;
}

export interface MatchContext {
  judge: Judge;
  /** The starts of signals' bodies, by their numbers. */
  bodiesOf(signals: number[]): Promise<Map<number, string>>;
}

export function isFinding(candidate: Candidate): boolean {
  return candidate.role !== "remark" && isHidden(candidate.role) && mayMatch(candidate);
}

function workIn(arriving: Candidate[], stored: Candidate[]): Work[] {
  const replaced = new Set(arriving.map(({ signal }) => signal));
  const turns = new Map(arriving.map((candidate, turn) => [candidate, turn]));
  const all = [...stored.filter(({ signal }) => !replaced.has(signal)).sort(byFusionOrder), ...arriving];
  const comparable = all.filter((candidate) => candidate.role !== "remark" && mayMatch(candidate));
  return [...Map.groupBy(comparable, (candidate) => candidate.marks.finding ?? candidate).values()].map((group) => {
    const candidates = sortBy(group, [({ supports }) => supports === true]) as Work["candidates"];
    const turn = group.map((it) => turns.get(it)).find((it) => it !== undefined) ?? -1;
    return { candidates, lead: candidates[0], isTalk: isHidden(candidates[0].role), turn };
  });
}

/** The judge has read these together, and told them apart. */
function shareConversation(a: Candidate, b: Candidate): boolean {
  const threads = [a, b].map((it) => threadOf(it) ?? it.marks.names[0]);
  return a.signal === b.signal || (a.source === b.source && a.owner === b.owner && threads[0] === threads[1]);
}

/** For each arriving piece of work, those before it that it may be the same as. One side is always talk. */
function* pairings(work: Work[]): Generator<[Work, Work[]]> {
  const items = new Set(work.filter(({ isTalk }) => !isTalk).slice(-ITEMS_COMPARED));
  const [talkSoFar, itemsSoFar]: [Work[], Work[]] = [[], []];
  for (const one of sortBy(work, ["turn"]).filter((it) => it.isTalk || items.has(it))) {
    const { lead, isTalk, turn } = one;
    const earlier = turn < 0 ? [] : [...talkSoFar.slice(-FINDINGS_COMPARED), ...(isTalk ? itemsSoFar : [])];
    const rivals = earlier.filter((other) => !shareConversation(lead, other.lead));
    // Apart for each audience, so that nothing private decides which shared task is the closest.
    for (const [owner, others] of Map.groupBy(rivals, (other) => other.lead.owner))
      if (owner === null || lead.owner === null || owner === lead.owner) yield [one, others];
    (isTalk ? talkSoFar : itemsSoFar).push(one);
  }
}

/** Sets `marks.same` of the arriving candidates, which are given in fusion order. */
export async function markMatches(arriving: Candidate[], stored: Candidate[], context: MatchContext): Promise<void> {
  if (!arriving.some(isFinding) && !stored.some(isFinding)) return;
  const pairs = [...pairings(workIn(arriving, stored))];
  if (pairs.length === 0) return;
  const known = [...new Set(pairs.flatMap(([one, others]) => [one, ...others]))];
  const bodies = await context.bodiesOf(known.filter(({ isTalk }) => !isTalk).map(({ lead }) => lead.signal));
  const texts = known.map(({ isTalk, candidates, lead: { title, signal } }) =>
    isTalk
      ? uniq(candidates.map(({ gist, quote }) => gist ?? quote)).join(" ")
      : itemGist({ title, body: bodies.get(signal) ?? "" }),
  );
  const places = new Map(known.map((work, place) => [work, place]));
  const placeOf = (work: Work): number => places.get(work) as number;
  const comparisons = pairs.map(([one, others]) => ({
    text: texts[placeOf(one)] as string,
    among: others.map(placeOf),
  }));
  const matches = await context.judge.match(comparisons, texts);
  const isArriving = new Set(arriving);
  pairs.forEach(([{ candidates }], at) => {
    const same = (matches[at] ?? []).flatMap(({ index, probability }): Same | [] => {
      const { signal, slot, marks } = (known[index] as Work).lead;
      return probability < POSSIBLE
        ? []
        : { name: marks.names[0] ?? "", signal, slot, probability: round(probability, 2) };
    });
    if (same.length === 0) return;
    for (const { marks } of candidates.filter((it) => isArriving.has(it)))
      marks.same = [...(marks.same ?? []), ...same];
  });
}
