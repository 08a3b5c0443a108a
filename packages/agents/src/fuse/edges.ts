import { type Candidate, isClosed } from "@muster/schema";
import { maxBy, uniq } from "es-toolkit";
import { areTwins } from "../derive/candidates.ts";
import { byFusionOrder, bySourceOrder } from "../order.ts";
import { indexKeys, namedKey, namingKey, threadOf, twinKeys } from "./board.ts";
import { siblingEdges } from "./judged.ts";
import { answersTo } from "./names.ts";
import { isMeantBy, referenceEdges } from "./naming.ts";

import { haveOtherIdentifiers, sharedTerms } from "./wording.ts";
import type { Edge, Entry, FuseContext } from "./working-board.ts";
import { append, canSee, closedAt, ownersDiffer, samePerson } from "./working-board.ts";

/** "Needs a volunteer" is said of many things. It has its meaning from the other messages of its finding. */
const SHORTEST_COPY = 60;

function leansOnOthers({ kind, context = "", marks }: Candidate): boolean {
  return kind === "message" && marks.finding !== undefined && context.length < SHORTEST_COPY;
}

/** A copy of something that is finished is a new piece of work, so only open tasks count. */
function copyEdges(candidate: Candidate, { board, now }: FuseContext): Edge[] {
  if (isClosed(candidate.state) || leansOnOthers(candidate)) return [];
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
  return [twinEdges, copyEdges, siblingEdges, threadEdges, referenceEdges, reviewEdges].flatMap((find) =>
    find(candidate, context).sort(byStrength),
  );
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

/** A comment is about its item, unless it asks another person or reports an outage. In other threads the judge decides. */
function addsNothing(reply: Candidate, earlier: Candidate, { directory }: FuseContext): boolean {
  if (reply.role === "remark") return true;
  // An incident's thread gathers symptoms of every kind.
  if ((reply.role === "report" || reply.type === "bug") && earlier.type === "incident")
    return !haveOtherIdentifiers(reply, earlier);
  if (earlier.role !== "item" || haveOtherIdentifiers(reply, earlier) || ownersDiffer(reply, earlier, directory))
    return false;
  return reply.urgency !== "critical" || earlier.urgency === "critical";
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
