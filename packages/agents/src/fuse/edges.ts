import { type Candidate, isClosed } from "@muster/schema";
import { maxBy, uniq } from "es-toolkit";
import { areTwins } from "../derive/candidates.ts";
import { byFusionOrder, bySourceOrder } from "../order.ts";
import { indexKeys, namedKey, namingKey, twinKeys } from "./board.ts";
import { answersTo } from "./names.ts";
import { isMeantBy, referenceEdges } from "./naming.ts";
import { areLookAlikes } from "./resemblance.ts";
import { asksFor, haveOtherIdentifiers, sharedTerms, termsOf } from "./wording.ts";
import type { Edge, Entry, FuseContext } from "./working-board.ts";
import { append, canSee, closedAt, ownersDiffer, samePerson } from "./working-board.ts";

/** A copy of something that is finished is a new piece of work, so only open tasks count. */
function copyEdges(candidate: Candidate, { board, now }: FuseContext): Edge[] {
  if (isClosed(candidate.state)) return [];
  const copies = board
    .withKey(candidate.marks.print ?? "")
    .filter((entry) => canSee(candidate, entry) && !isClosed(entry.candidate.state));
  return uniq(copies.map(({ task }) => task))
    .filter((task) => closedAt(task, now) === null)
    .map((task) => ({ kind: "copy", task, reason: "has the same reporter, title and body" }));
}

/** A key that two sites of a tracker both use is the twin of neither. */
function twinEdges(candidate: Candidate, { board }: FuseContext): Edge[] {
  const entries = uniq(twinKeys(candidate).flatMap((key) => board.withKey(key)));
  const [twin, ...rivals] = entries.filter((entry) => canSee(candidate, entry) && areTwins(candidate, entry.candidate));
  if (!twin || rivals.length) return [];
  const hasTwin = twin.task.candidates.some(
    (other) => areTwins(twin.candidate, other) && other.signal !== candidate.signal,
  );
  if (hasTwin) return [];
  return [{ kind: "copy", task: twin.task, reason: `is the same ${candidate.kind} as ${twin.candidate.source_id}` }];
}

function reviewEdges(candidate: Candidate, { board }: FuseContext): Edge[] {
  if (candidate.kind !== "pull_request") return [];
  return board
    .ofSignal(candidate.signal)
    .filter((entry) => (entry.candidate.role === "review") !== (candidate.role === "review"))
    .map(({ task }) => ({ kind: "related", task, reason: "a review of it" }));
}

/** The last comparison makes the outcome independent of the order of the board. */
function byStrength(a: Edge, b: Edge): number {
  const byOther = a.other && b.other ? byFusionOrder(a.other, b.other) : 0;
  return Number(b.kind === "work") - Number(a.kind === "work") || a.task.id - b.task.id || byOther;
}

/** A candidate's edges other than matches of text, the strongest first. */
export function explicitEdges(candidate: Candidate, context: FuseContext): Edge[] {
  return [twinEdges, copyEdges, threadEdges, referenceEdges, reviewEdges].flatMap((find) =>
    find(candidate, context).sort(byStrength),
  );
}

/** The share of a reply's subject that may be new to its thread before it is another matter. */
const MOST_NEW = 1 / 3;
const POINTS_BACK = /^(?:now )?(?:it|this|that|they)\b/i;
const CHANGES_SUBJECT = /\b(?:unrelated|separate(?:ly)?|another (?:thing|issue|problem)|by the way|btw)\b|^also\b/i;

function threadOf({ marks }: Candidate): string | undefined {
  return marks.references?.find(({ relation }) => relation === "thread")?.name;
}

function isIn(thread: string, candidate: Candidate): boolean {
  return threadOf(candidate) === thread || answersTo(candidate.marks.names, thread);
}

function entriesInThread(candidate: Candidate, { board }: FuseContext): Entry[] {
  const thread = threadOf(candidate) ?? candidate.marks.names[0] ?? "";
  const root = threadOf(candidate) ? board.withKey(namedKey(thread)) : [];
  return [...root, ...board.withKey(namingKey(thread))]
    .filter((entry) => entry.candidate.source === candidate.source && entry.candidate.signal !== candidate.signal)
    .filter((entry) => isIn(thread, entry.candidate) && canSee(candidate, entry))
    .filter(({ candidate: { role, marks } }) => role !== "review" && !marks.ended)
    .sort((a, b) => bySourceOrder(a.candidate, b.candidate));
}

function addsNothing(reply: Candidate, earlier: Candidate, { directory }: FuseContext): boolean {
  if (reply.role === "remark") return true;
  if (haveOtherIdentifiers(reply, earlier) || CHANGES_SUBJECT.test(reply.quote)) return false;
  const subject = reply.marks.subject ? termsOf(reply).subject : [];
  const fresh = subject.filter((term) => !termsOf(earlier).all.has(term));
  if (reply.role === "report") {
    // An incident's thread gathers symptoms of every kind.
    if (earlier.type === "incident") return true;
    // "Prod is down" has no distinctive word, yet is not about whatever the thread was.
    if (subject.length === 0) return reply.urgency !== "critical" || POINTS_BACK.test(reply.title);
    return fresh.length < subject.length;
  }
  if (!asksFor(reply, earlier) || (earlier.role === "request" && ownersDiffer(reply, earlier, directory))) return false;
  return fresh.length <= MOST_NEW * subject.length && !areLookAlikes(reply, earlier);
}

/** Of several tasks in a thread, a reply belongs to the one whose words it uses, then to its speaker's. */
function affinity(reply: Candidate, other: Candidate, { directory }: FuseContext): number {
  const answers = samePerson(reply.author, other.assignee, directory);
  const isSameAuthor = samePerson(reply.author, other.author, directory);
  return 4 * sharedTerms(reply, other).length + 2 * Number(answers) + Number(isSameAuthor);
}

/** Replies that add no new request are one task with what they answer. The rest of a thread is linked. */
function threadEdges(candidate: Candidate, context: FuseContext): Edge[] {
  const inThread = entriesInThread(candidate, context);
  const isReply = threadOf(candidate) !== undefined;
  const same = inThread.filter(({ candidate: earlier }) =>
    isReply ? addsNothing(candidate, earlier, context) : addsNothing(earlier, candidate, context),
  );
  const audiences = [...Map.groupBy(same, ({ task }) => task.owner).values()];
  const closest = isReply
    ? audiences.map((entries) => maxBy(entries, (earlier) => affinity(candidate, earlier.candidate, context)))
    : same;
  // Linking each task to the thread's first is enough, and keeps a long thread's links few.
  const linked = isReply ? inThread.filter(({ task }) => task.owner === null).slice(0, 1) : inThread;
  return [
    ...closest.filter((entry) => entry !== undefined).map((entry) => edge("talk", entry)),
    ...linked.map((entry) => edge("related", entry)),
  ];
}

function edge(kind: Edge["kind"], { task, candidate }: Entry): Edge {
  return { kind, task, other: candidate, reason: "in the same thread" };
}

function isFor(remark: Candidate, { candidate, task }: Entry): boolean {
  if (candidate.owner !== null && (candidate.owner !== remark.owner || task.owner !== remark.owner)) return false;
  const thread = threadOf(remark);
  if (thread && remark.source === candidate.source && answersTo(candidate.marks.names, thread)) return true;
  return (remark.marks.references ?? []).some((it) => it.relation === "about" && isMeantBy(remark, it, candidate));
}

/** Remarks that came before the thing that they answer or name, and wait for it. */
export class LooseRemarks {
  readonly #bySignal = new Map<number, Candidate>();
  readonly #signalsByKey = new Map<string, number[]>();

  constructor(remarks: Candidate[]) {
    for (const remark of remarks) this.keep(remark);
  }

  keep(remark: Candidate): void {
    this.#bySignal.set(remark.signal, remark);
    for (const key of indexKeys(remark)) append(this.#signalsByKey, key, remark.signal);
  }

  forget(signal: number): void {
    this.#bySignal.delete(signal);
  }

  /** Hands over those that have waited for this candidate. */
  takeFor(entry: Entry): Candidate[] {
    const { role, marks } = entry.candidate;
    if (role === "remark" || role === "review") return [];
    const signals = new Set(marks.names.flatMap((name) => this.#signalsByKey.get(namingKey(name)) ?? []));
    const remarks = [...signals].flatMap((signal) => this.#bySignal.get(signal) ?? []).filter((it) => isFor(it, entry));
    for (const { signal } of remarks) this.forget(signal);
    return remarks.sort(byFusionOrder).map(({ dropped: _, ...remark }) => remark);
  }
}
