// The edges that come from the judge's verdicts.
import { type Candidate, DAY, HOUR, isClosed, isHidden } from "@muster/schema";
import { uniqBy } from "es-toolkit";
import { effectiveCandidates } from "../derive/candidates.ts";
import { namedKey, threadOf } from "./board.ts";
import { areLookAlikes, isOutage, SAME_OUTAGE, timeBetween } from "./resemblance.ts";
import { shareTracker } from "./unite.ts";
import { haveOtherIdentifiers } from "./wording.ts";
import { canSee, closedAt, type Edge, type Entry, type FuseContext, ownersDiffer } from "./working-board.ts";

/** From this probability on, two pieces of work are one task. */
const SAME = 0.8;
/** A meeting in chat speaks of one matter after another in the same words. */
const SAME_IN_A_STRETCH = 0.9;
const A_STRETCH = 2 * HOUR;
/** A team seldom has two outages at once, so less is needed of two that are close in time. */
const SAME_IF_OUTAGES = 0.4;
/** The best match must lead a rival that cannot be the same problem by this much. */
const CLEAR_LEAD = 0.05;
/** Next week's meeting may come back to this week's work. */
export const TALK_LASTS = 14 * DAY;

interface Match extends Entry {
  probability: number;
}

/** The other messages that tell of the candidate's finding. */
export function siblingsOf(candidate: Candidate, { board }: FuseContext): Entry[] {
  return board.withKey(candidate.marks.finding ?? "").filter((entry) => entry.candidate.owner === candidate.owner);
}

/** In a channel, "invoice 4411" and "invoice 4412" are two matters, however alike. A thread may well name both. */
export function siblingEdges(candidate: Candidate, context: FuseContext): Edge[] {
  const isApart = (other: Candidate): boolean =>
    !threadOf(candidate) && !threadOf(other) && haveOtherIdentifiers(candidate, other);
  const siblings = uniqBy(siblingsOf(candidate, context), ({ task }) => task).filter(
    (entry) => !isApart(entry.candidate),
  );
  return siblings.map(({ task }) => ({ kind: "talk", task, reason: "in the same conversation" }));
}

/** What the judge is sure to be the same work, unless something exact speaks against it. The likeliest first. */
export function matchesOf(candidate: Candidate, { board, directory }: FuseContext): Match[] {
  const matches = (candidate.marks.same ?? []).flatMap(({ name, signal, slot, probability }) =>
    board
      .withKey(namedKey(name))
      .filter((entry) => entry.candidate.signal === signal && entry.candidate.slot === slot && canSee(candidate, entry))
      .map((entry) => ({ ...entry, probability })),
  );
  return matches.filter(({ candidate: other, task, probability }) => {
    const pair = [candidate, other];
    const areOutages =
      pair.some(isOutage) &&
      pair.every((it) => isOutage(it) || it.type === "incident") &&
      timeBetween(candidate, other) <= SAME_OUTAGE;
    const isOneChannel = pair.every((it) => it.kind === "message" && it.source === candidate.source && !threadOf(it));
    const bar = isOneChannel && timeBetween(candidate, other) <= A_STRETCH ? SAME_IN_A_STRETCH : SAME;
    if (probability < (areOutages ? SAME_IF_OUTAGES : bar)) return false;
    // Each reviewer has a review of their own to do.
    if ((candidate.type === "review" || other.type === "review") && ownersDiffer(candidate, other, directory))
      return false;
    const stated = effectiveCandidates(task).filter(({ role }) => role !== "remark");
    return !areLookAlikes(candidate, other) && !stated.some((it) => haveOtherIdentifiers(candidate, it));
  });
}

/** Talk joins its best match, and an item gathers all the talk about it. Two rivals that fit as well are only linked. */
export function matchEdges(candidate: Candidate, context: FuseContext): Edge[] {
  const isCurrent = ({ candidate: other }: Match): boolean =>
    (!isHidden(other.role) && !isClosed(other.state)) || timeBetween(candidate, other) <= TALK_LASTS;
  const isShut = ({ task }: Match): number => Number(closedAt(task, context.now) !== null);
  const current = matchesOf(candidate, context).filter(isCurrent);
  const matches = uniqBy(current, ({ task }) => task).sort((a, b) => isShut(a) - isShut(b));
  return (isHidden(candidate.role) ? uniqBy(matches, ({ task }) => task.owner) : matches).flatMap((match) => {
    const rivals = matches.filter(
      (rival) =>
        rival !== match &&
        rival.task.owner === match.task.owner &&
        isShut(rival) === isShut(match) &&
        rival.probability > match.probability - CLEAR_LEAD &&
        shareTracker(effectiveCandidates(rival.task), effectiveCandidates(match.task)),
    );
    return [match, ...rivals].map(({ task, candidate: other, probability }) => ({
      kind: rivals.length > 0 ? "related" : "text",
      task,
      other,
      reason: `tells of the same work as ${other.source_id} (${Math.round(probability * 100)}% likely)`,
    }));
  });
}
