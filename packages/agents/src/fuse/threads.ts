import type { Candidate } from "@muster/schema";
import { maxBy } from "es-toolkit";
import { namedKey, namingKey } from "./board.ts";
import { type Bond, canSee, ownersDiffer, type Scene, samePerson } from "./bond.ts";
import type { Seat } from "./ledger.ts";
import { answersTo } from "./names.ts";
import { byFusionOrder, compareText } from "./order.ts";
import { areLookAlikes } from "./resemblance.ts";
import { asksFor, haveOtherIdentifiers, sharedTerms, termsOf } from "./terms.ts";

/** The share of a reply's subject that may be new to its thread before it is another matter. */
const MOST_NEW = 1 / 3;
const POINTS_BACK = /^(?:now )?(?:it|this|that|they)\b/i;
const CHANGES_SUBJECT = /\b(?:unrelated|separate(?:ly)?|another (?:thing|issue|problem)|by the way|btw)\b|^also\b/i;

export function threadOf({ marks }: Candidate): string | undefined {
  return marks.references?.find(({ relation }) => relation === "thread")?.name;
}

function isIn(thread: string, candidate: Candidate): boolean {
  return threadOf(candidate) === thread || answersTo(candidate.marks.names, thread);
}

function threadMates(candidate: Candidate, { ledger }: Scene): Seat[] {
  const thread = threadOf(candidate) ?? candidate.marks.names[0] ?? "";
  const root = threadOf(candidate) ? ledger.withKey(namedKey(thread)) : [];
  return [...root, ...ledger.withKey(namingKey(thread))]
    .filter((seat) => seat.candidate.source === candidate.source && seat.candidate.signal !== candidate.signal)
    .filter((seat) => isIn(thread, seat.candidate) && canSee(candidate, seat))
    .filter(({ candidate: { role, marks } }) => role !== "review" && !marks.ended)
    .sort((a, b) => byFusionOrder(a.candidate, b.candidate) || compareText(a.candidate.slot, b.candidate.slot));
}

function addsNothing(reply: Candidate, earlier: Candidate, { directory }: Scene): boolean {
  if (reply.role === "remark") return true;
  if (haveOtherIdentifiers(reply, earlier) || CHANGES_SUBJECT.test(reply.quote)) return false;
  const subject = reply.marks.subject ? termsOf(reply).subject : [];
  const fresh = subject.filter((term) => !termsOf(earlier).all.has(term));
  if (reply.role === "report") {
    // An incident's thread gathers symptoms of every kind.
    if (earlier.type === "incident") return true;
    // "Prod is down" has no telling word, yet is not about whatever the thread was.
    if (subject.length === 0) return reply.urgency !== "critical" || POINTS_BACK.test(reply.title);
    return fresh.length < subject.length;
  }
  if (!asksFor(reply, earlier) || (earlier.role === "request" && ownersDiffer(reply, earlier, directory))) return false;
  return fresh.length <= MOST_NEW * subject.length && !areLookAlikes(reply, earlier);
}

/** Of several tasks in a thread, a reply belongs to the one whose words it uses, then to its speaker's. */
function affinity(reply: Candidate, other: Candidate, { directory }: Scene): number {
  const answers = samePerson(reply.author, other.assignee, directory);
  return (
    4 * sharedTerms(reply, other).length +
    2 * Number(answers) +
    Number(samePerson(reply.author, other.author, directory))
  );
}

/** Replies that add no new request are one task with what they answer. The rest of a thread is linked. */
export function threadBonds(candidate: Candidate, scene: Scene): Bond[] {
  const mates = threadMates(candidate, scene);
  const isReply = threadOf(candidate) !== undefined;
  const same = mates.filter(({ candidate: mate }) =>
    isReply ? addsNothing(candidate, mate, scene) : addsNothing(mate, candidate, scene),
  );
  const audiences = [...Map.groupBy(same, ({ task }) => task.owner).values()];
  const closest = isReply
    ? audiences.map((seats) => maxBy(seats, (mate) => affinity(candidate, mate.candidate, scene)))
    : same;
  // Linking each task to the thread's first is enough, and keeps a long thread's links few.
  const linked = isReply ? mates.filter(({ task }) => task.owner === null).slice(0, 1) : mates;
  return [
    ...closest.filter((seat) => seat !== undefined).map((seat) => bond("talk", seat)),
    ...linked.map((seat) => bond("related", seat)),
  ];
}

function bond(kind: Bond["kind"], { task, candidate }: Seat): Bond {
  return { kind, task, other: candidate, reason: "in the same thread" };
}
