import { after, type Candidate, isClosed, isHidden } from "@muster/schema";
import { minBy, uniqBy } from "es-toolkit";
import { lastHeard, voicesOf } from "../derive/candidates.ts";
import { CLOSE_IN_TIME, DISMISSAL_STANDS, matchesOnText, recentFor } from "./board.ts";
import { type Bond, canSee, ownersDiffer, type Scene } from "./bond.ts";
import { closedByPerson, type Seat, type Task } from "./ledger.ts";
import { byFusionOrder } from "./order.ts";
import {
  areLookAlikes,
  disagreements,
  nameDifferentThings,
  SAME_OUTAGE,
  STRONG_MATCH,
  tellOfOneProblem,
  timeBetween,
} from "./resemblance.ts";
import { Subjects } from "./subjects.ts";
import { haveOtherIdentifiers } from "./terms.ts";
import { shareTracker } from "./vetoes.ts";

interface Match extends Seat {
  score: number;
}

/** What each difference takes off a match: of owner, deadline, gravity or day. */
const DISAGREEMENT = 0.13;
/** The best match must lead a rival that cannot be the same problem by this much. */
const CLEAR_LEAD = 0.1;

/** Finds the tasks that tell of the same problem in other words. */
export class TextMatcher {
  readonly #scene: Scene;
  readonly #subjects: Subjects;

  constructor(scene: Scene) {
    this.#scene = scene;
    this.#subjects = new Subjects(scene.ledger);
  }

  /** Strong matches, best first. Where two rivals match about as well, both are only linked. */
  bonds(candidate: Candidate): Bond[] {
    const strong = this.#alike(candidate)
      .filter((match) => timeBetween(candidate, match.candidate) <= CLOSE_IN_TIME)
      .map((match) => ({ ...match, score: match.score - this.#doubt(candidate, match.candidate) }))
      .filter(({ score }) => score >= STRONG_MATCH)
      .sort((a, b) => b.score - a.score || a.task.id - b.task.id || byFusionOrder(a.candidate, b.candidate));
    const matches = uniqBy(strong, ({ task }) => task).filter(({ task }) => isOpenTo(candidate, task));
    return matches.map((match) => ({
      kind: matches.some((rival) => castsDoubt(rival, match)) ? "related" : "text",
      task: match.task,
      // Two issues are one task only if they match each other, and not merely the same talk.
      other: strong.find((it) => it.task === match.task && it.candidate.kind === "issue")?.candidate ?? match.candidate,
      reason: `tells of the same problem as ${match.candidate.source_id} (${Math.round(match.score * 100)}% match)`,
    }));
  }

  /** A like task that a person has turned down. That never silences something newly critical, or a later outage. */
  dismissalOf(candidate: Candidate): Task | undefined {
    const { ledger, now, directory } = this.#scene;
    const since = after(now, -DISMISSAL_STANDS);
    const copies = ledger.withKey(candidate.marks.print ?? "").filter((seat) => canSee(candidate, seat));
    const dismissals = [...copies, ...this.#alike(candidate, isDismissed)].filter(
      ({ task, candidate: other }) =>
        isDismissed(task) &&
        (task.closed_at ?? now) >= since &&
        (task.owner === null || task.owner === candidate.owner) &&
        !ownersDiffer(candidate, other, directory) &&
        (candidate.urgency !== "critical" ||
          (other.urgency === "critical" && candidate.started <= after(task.closed_at ?? now, SAME_OUTAGE))),
    );
    return minBy(dismissals, ({ task }) => task.id)?.task;
  }

  #doubt(a: Candidate, b: Candidate): number {
    const otherOwner = ownersDiffer(a, b, this.#scene.directory);
    // Each reviewer has a review of their own to do.
    if (otherOwner && (a.type === "review" || b.type === "review")) return 1;
    return DISAGREEMENT * (disagreements(a, b) + Number(otherOwner));
  }

  #alike(candidate: Candidate, counts: (task: Task) => boolean = () => true): Match[] {
    if (!matchesOnText(candidate)) return [];
    const { ledger } = this.#scene;
    return this.#subjects.fitting(candidate).flatMap(({ seat, fit }) => {
      const isOther = seat.candidate.signal !== candidate.signal && ledger.isTaken(seat);
      const isSeen = isOther && counts(seat.task) && canSee(candidate, seat);
      return isSeen && tellOfOneProblem(candidate, seat.candidate) ? { ...seat, score: fit } : [];
    });
  }
}

function isDismissed(task: Task): boolean {
  return task.overrides.status === "dismissed" && voicesOf(task).every(({ role }) => isHidden(role));
}

/** The whole task must be recent and free of conflict, not only the candidate that matched. */
function isOpenTo(candidate: Candidate, task: Task): boolean {
  const voices = voicesOf(task);
  const { from, to } = recentFor(candidate);
  const heard = lastHeard(voices);
  if (heard < from || heard > to || shareTracker([candidate], voices)) return false;
  const conflicts = (voice: Candidate): boolean =>
    isHidden(voice.role) ? nameDifferentThings(candidate, voice) : haveOtherIdentifiers(candidate, voice);
  return !voices.some((voice) => voice.role !== "remark" && conflicts(voice));
}

function castsDoubt(rival: Match, match: Match): boolean {
  if (rival === match || rival.task.owner !== match.task.owner || rival.score <= match.score - CLEAR_LEAD) return false;
  if (closedByPerson(rival.task) || (isClosed(rival.candidate.state) && !isClosed(match.candidate.state))) return false;
  return shareTracker(voicesOf(rival.task), voicesOf(match.task)) || areLookAlikes(rival.candidate, match.candidate);
}
