import { after, type Candidate, isClosed, isHidden } from "@muster/schema";
import { minBy, uniqBy } from "es-toolkit";
import { effectiveCandidates, lastActivity } from "../derive/candidates.ts";
import { byFusionOrder } from "../order.ts";
import { CLOSE_IN_TIME, DISMISSAL_STANDS, matchesOnWords, mayMatch, recentFor } from "./board.ts";
import { matchesOf, siblingsOf } from "./judged.ts";
import {
  areLookAlikes,
  describeOneProblem,
  disagreements,
  fitOf,
  nameDifferentThings,
  SAME_OUTAGE,
  STRONG_MATCH,
  timeBetween,
} from "./resemblance.ts";
import { shareTracker } from "./unite.ts";
import { haveOtherIdentifiers, soughtTerms, type Terms, termsOf } from "./wording.ts";
import type { Edge, Entry, FuseContext, Task, WorkingBoard } from "./working-board.ts";
import { append, canSee, closedByPerson, ownersDiffer } from "./working-board.ts";

interface Match extends Entry {
  score: number;
}

interface Posting {
  entry: Entry;
  terms: Terms;
  /** So that one that shares several terms with a candidate is compared with it once. */
  lastSearch: number;
}

/** Only a term's latest postings are compared, so that a common word costs no more in a large store. */
const LATEST_POSTINGS = 100;

/** A board's entries by the terms of their subjects. */
class SubjectIndex {
  readonly #board: WorkingBoard;
  /** By tracker ("" for talk) and term, so that an item is never compared with its own tracker's. */
  readonly #postings = new Map<string, Map<string, Posting[]>>();
  #indexed = 0;
  #searches = 0;

  constructor(board: WorkingBoard) {
    this.#board = board;
  }

  /** The entries whose text fits the candidate's well. */
  fitting(candidate: Candidate): Match[] {
    const [ours, search] = [termsOf(candidate), ++this.#searches];
    const found = [];
    for (const postings of this.#listsFor(candidate)) {
      for (const posting of postings.slice(-LATEST_POSTINGS)) {
        if (posting.lastSearch === search) continue;
        posting.lastSearch = search;
        const score = fitOf(ours, posting.terms);
        if (score >= STRONG_MATCH && this.#board.isPresent(posting.entry)) found.push({ ...posting.entry, score });
      }
    }
    return found;
  }

  #listsFor(candidate: Candidate): Posting[][] {
    const { entries } = this.#board;
    for (const entry of entries.slice(this.#indexed)) this.#index(entry);
    this.#indexed = entries.length;
    const others = [...this.#postings].filter(([tracker]) => candidate.role !== "item" || tracker !== candidate.source);
    const terms = soughtTerms(candidate);
    return others.flatMap(([, postings]) => terms.map((term) => postings.get(term) ?? []));
  }

  #index(entry: Entry): void {
    const { candidate } = entry;
    if (!mayMatch(candidate) || candidate.role === "remark" || candidate.supports) return;
    const tracker = candidate.role === "item" ? candidate.source : "";
    const postings = this.#postings.get(tracker) ?? new Map<string, Posting[]>();
    this.#postings.set(tracker, postings);
    const posting = { entry, terms: termsOf(candidate), lastSearch: 0 };
    for (const term of posting.terms.subject) append(postings, term, posting);
  }
}

/** What each difference takes off a match: of owner, deadline, severity or day. */
const DISAGREEMENT_PENALTY = 0.13;
/** The best match must lead a rival that cannot be the same problem by this much. */
const CLEAR_LEAD = 0.1;

/** Finds the tasks that tell of the same problem in other words. */
export class TextMatcher {
  readonly #context: FuseContext;
  readonly #subjects: SubjectIndex;

  constructor(context: FuseContext) {
    this.#context = context;
    this.#subjects = new SubjectIndex(context.board);
  }

  /** Strong matches, best first. Where two rivals match about as well, both are only linked. */
  edges(candidate: Candidate): Edge[] {
    const strong = this.#alike(candidate)
      .filter((match) => timeBetween(candidate, match.candidate) <= CLOSE_IN_TIME)
      .map((match) => ({ ...match, score: match.score - this.#penalty(candidate, match.candidate) }))
      .filter(({ score }) => score >= STRONG_MATCH)
      .sort((a, b) => b.score - a.score || a.task.id - b.task.id || byFusionOrder(a.candidate, b.candidate));
    const matches = uniqBy(strong, ({ task }) => task).filter(({ task }) => isOpenTo(candidate, task));
    return matches.map((match) => ({
      kind: matches.some((rival) => isRival(rival, match)) ? "related" : "text",
      task: match.task,
      // Two issues are one task only if they match each other, and not merely the same talk.
      other: strong.find((it) => it.task === match.task && it.candidate.kind === "issue")?.candidate ?? match.candidate,
      reason: `tells of the same problem as ${match.candidate.source_id} (${Math.round(match.score * 100)}% match)`,
    }));
  }

  /** A like task that a person has turned down. That never silences something newly critical, or a later outage. */
  dismissalOf(candidate: Candidate): Task | undefined {
    const { board, now, directory } = this.#context;
    const since = after(now, -DISMISSAL_STANDS);
    const copies = board.withKey(candidate.marks.print ?? "").filter((entry) => canSee(candidate, entry));
    const judged = [...siblingsOf(candidate, this.#context), ...matchesOf(candidate, this.#context)];
    const dismissals = [...copies, ...judged, ...this.#alike(candidate, isDismissed)].filter(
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

  #penalty(a: Candidate, b: Candidate): number {
    const otherOwner = ownersDiffer(a, b, this.#context.directory);
    // Each reviewer has a review of their own to do.
    if (otherOwner && (a.type === "review" || b.type === "review")) return 1;
    return DISAGREEMENT_PENALTY * (disagreements(a, b) + Number(otherOwner));
  }

  #alike(candidate: Candidate, counts: (task: Task) => boolean = () => true): Match[] {
    if (!matchesOnWords(candidate)) return [];
    return this.#subjects.fitting(candidate).filter((match) => {
      const isSeen = match.candidate.signal !== candidate.signal && counts(match.task) && canSee(candidate, match);
      // An urgent capture is fused at once, with no time to ask the judge.
      const isJudged = match.candidate.gist !== undefined && candidate.role === "item";
      return isSeen && !isJudged && describeOneProblem(candidate, match.candidate);
    });
  }
}

function isDismissed(task: Task): boolean {
  return task.overrides.status === "dismissed" && effectiveCandidates(task).every(({ role }) => isHidden(role));
}

/** The whole task must be recent and free of conflict, not only the candidate that matched. */
function isOpenTo(candidate: Candidate, task: Task): boolean {
  const candidates = effectiveCandidates(task);
  const { from, to } = recentFor(candidate);
  const lastSeen = lastActivity(candidates);
  if (lastSeen < from || lastSeen > to || shareTracker([candidate], candidates)) return false;
  const conflicts = (other: Candidate): boolean =>
    isHidden(other.role) ? nameDifferentThings(candidate, other) : haveOtherIdentifiers(candidate, other);
  return !candidates.some((other) => other.role !== "remark" && conflicts(other));
}

function isRival(rival: Match, match: Match): boolean {
  if (rival === match || rival.task.owner !== match.task.owner || rival.score <= match.score - CLEAR_LEAD) return false;
  if (closedByPerson(rival.task) || (isClosed(rival.candidate.state) && !isClosed(match.candidate.state))) return false;
  return (
    shareTracker(effectiveCandidates(rival.task), effectiveCandidates(match.task)) ||
    areLookAlikes(rival.candidate, match.candidate)
  );
}
