import type { Candidate } from "@muster/schema";
import { isClosed } from "@muster/schema";
import { uniq } from "es-toolkit";
import { areTwins } from "../derive/twins.ts";
import { twinKeys } from "./board.ts";
import { type Bond, canSee, type Scene } from "./bond.ts";
import { closedAt } from "./ledger.ts";
import { namingBonds } from "./naming.ts";
import { byFusionOrder } from "./order.ts";
import { threadBonds } from "./threads.ts";

/** A copy of something that is finished is a new piece of work, so only open tasks count. */
function copyBonds(candidate: Candidate, { ledger, now }: Scene): Bond[] {
  if (isClosed(candidate.state)) return [];
  const copies = ledger
    .withKey(candidate.marks.print ?? "")
    .filter((seat) => canSee(candidate, seat) && !isClosed(seat.candidate.state));
  return uniq(copies.map(({ task }) => task))
    .filter((task) => closedAt(task, now) === null)
    .map((task) => ({ kind: "copy", task, reason: "has the same reporter, title and body" }));
}

/** A key that two sites of a tracker both use is the twin of neither. */
function twinBonds(candidate: Candidate, { ledger }: Scene): Bond[] {
  const seats = uniq(twinKeys(candidate).flatMap((key) => ledger.withKey(key)));
  const [twin, ...rivals] = seats.filter((seat) => canSee(candidate, seat) && areTwins(candidate, seat.candidate));
  if (!twin || rivals.length) return [];
  const isTaken = twin.task.candidates.some(
    (other) => areTwins(twin.candidate, other) && other.signal !== candidate.signal,
  );
  return isTaken
    ? []
    : [{ kind: "copy", task: twin.task, reason: `is the same ${candidate.kind} as ${twin.candidate.source_id}` }];
}

function reviewBonds(candidate: Candidate, { ledger }: Scene): Bond[] {
  if (candidate.kind !== "pull_request") return [];
  return ledger
    .ofSignal(candidate.signal)
    .filter((seat) => (seat.candidate.role === "review") !== (candidate.role === "review"))
    .map(({ task }) => ({ kind: "related", task, reason: "a review of it" }));
}

/** The last comparison makes the outcome independent of the order of the board. */
function byStrength(a: Bond, b: Bond): number {
  const byOther = a.other && b.other ? byFusionOrder(a.other, b.other) : 0;
  return Number(b.kind === "work") - Number(a.kind === "work") || a.task.id - b.task.id || byOther;
}

/** All that ties a candidate to other tasks, short of its text, the strongest first. */
export function hardBonds(candidate: Candidate, scene: Scene): Bond[] {
  return [twinBonds, copyBonds, threadBonds, namingBonds, reviewBonds].flatMap((find) =>
    find(candidate, scene).sort(byStrength),
  );
}
