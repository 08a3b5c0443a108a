import { after, type Candidate, isClosed, isHidden } from "@muster/schema";
import { audible, lastHeard } from "../derive/voices.ts";
import { CLOSE_IN_TIME, DISMISSAL_STANDS, matchesOnText, recentFor } from "./board.ts";
import { type Bond, canSee, ownersDiffer, type Scene } from "./bond.ts";
import { append, closedByPerson, type Seat, type Task } from "./ledger.ts";
import { byFusionOrder } from "./order.ts";
import { nameDifferentThings, resemblance, STRONG_MATCH, termsOf, timeBetween } from "./resemblance.ts";
import { shareTracker } from "./vetoes.ts";

interface Match extends Seat {
  score: number;
}

/** Only a term's latest holders are compared, so that a common word costs no more in a large store. */
const LATEST_HOLDERS = 100;
const OTHER_OWNER = 0.15;
/** The best match must lead a rival that cannot be the same problem by this much. */
const CLEAR_LEAD = 0.1;

/** Finds the tasks that tell of the same problem in other words. */
export class TextMatcher {
  readonly #scene: Scene;
  /** By tracker ("" for talk) and term, so that an item is never compared with its own tracker's. */
  readonly #holders = new Map<string, Map<string, Seat[]>>();
  #indexed = 0;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** Strong matches, best first. Where two rivals match about as well, both are only linked. */
  bonds(candidate: Candidate): Bond[] {
    const matches = this.#matches(candidate).filter((match) => isCurrent(candidate, match));
    return matches.map((match) => ({
      kind: matches.some((rival) => castsDoubt(rival, match)) ? "related" : "text",
      task: match.task,
      other: match.candidate,
      reason: `tells of the same problem as ${match.candidate.source_id} (${Math.round(match.score * 100)}% match)`,
    }));
  }

  /** A like task that a person has turned down. That never silences something newly critical. */
  dismissalOf(candidate: Candidate): Task | undefined {
    const { ledger, now } = this.#scene;
    const since = after(now, -DISMISSAL_STANDS);
    const copies = ledger.withKey(candidate.marks.print ?? "").filter((seat) => canSee(candidate, seat));
    return [...copies, ...this.#matches(candidate)].find(
      ({ task, candidate: other }) =>
        task.overrides.status === "dismissed" &&
        (task.closed_at ?? now) >= since &&
        (task.owner === null || task.owner === candidate.owner) &&
        audible(task.candidates, task.owner).every(({ role }) => isHidden(role)) &&
        (candidate.urgency !== "critical" || other.urgency === "critical"),
    )?.task;
  }

  #matches(candidate: Candidate): Match[] {
    if (!matchesOnText(candidate)) return [];
    const best = new Map<Task, Match>();
    const matches = [...this.#sharingTerms(candidate)]
      .map((seat) => ({ ...seat, score: this.#score(candidate, seat.candidate) }))
      .filter(({ score }) => score >= STRONG_MATCH)
      .sort((a, b) => b.score - a.score || a.task.id - b.task.id || byFusionOrder(a.candidate, b.candidate));
    for (const match of matches) if (!best.has(match.task)) best.set(match.task, match);
    return [...best.values()];
  }

  #score(a: Candidate, b: Candidate): number {
    return resemblance(a, b) - (ownersDiffer(a, b, this.#scene.directory) ? OTHER_OWNER : 0);
  }

  #sharingTerms(candidate: Candidate): Set<Seat> {
    const { ledger } = this.#scene;
    for (const seat of ledger.seats.slice(this.#indexed)) this.#index(seat);
    this.#indexed = ledger.seats.length;
    const seats = [...this.#holders]
      .filter(([tracker]) => candidate.role !== "item" || tracker !== candidate.source)
      .flatMap(([, holders]) =>
        [...termsOf(candidate).all].flatMap((term) => holders.get(term)?.slice(-LATEST_HOLDERS) ?? []),
      );
    return new Set(
      seats.filter(
        (seat) => ledger.isTaken(seat) && canSee(candidate, seat) && seat.candidate.signal !== candidate.signal,
      ),
    );
  }

  #index(seat: Seat): void {
    const { candidate } = seat;
    if (!matchesOnText(candidate) || candidate.role === "remark") return;
    const tracker = candidate.role === "item" ? candidate.source : "";
    const holders = this.#holders.get(tracker) ?? new Map<string, Seat[]>();
    this.#holders.set(tracker, holders);
    for (const term of termsOf(candidate).all) append(holders, term, seat);
  }
}

function isCurrent(candidate: Candidate, { task, candidate: other }: Match): boolean {
  const voices = audible(task.candidates, task.owner);
  const { from, to } = recentFor(candidate);
  const heard = lastHeard(voices);
  if (heard < from || heard > to || timeBetween(candidate, other) > CLOSE_IN_TIME) return false;
  if (shareTracker([candidate], voices)) return false;
  return !voices.some((voice) => voice.role !== "remark" && nameDifferentThings(candidate, voice));
}

function castsDoubt(rival: Match, match: Match): boolean {
  if (rival === match || rival.task.owner !== match.task.owner || rival.score <= match.score - CLEAR_LEAD) return false;
  if (closedByPerson(rival.task) || (isClosed(rival.candidate.state) && !isClosed(match.candidate.state))) return false;
  const voices = (task: Task): Candidate[] => audible(task.candidates, task.owner);
  return shareTracker(voices(rival.task), voices(match.task)) || nameDifferentThings(rival.candidate, match.candidate);
}
