import type { Candidate } from "@muster/schema";
import { isClosed } from "@muster/schema";
import { type Bond, canSee, type Scene } from "./bond.ts";
import { closedAt } from "./ledger.ts";
import { namingBonds } from "./naming.ts";
import { threadBonds } from "./threads.ts";

const STRONGEST_FIRST: Bond["kind"][] = ["series", "work", "talk"];

/** A copy of something that is finished is a new piece of work, so only open tasks count. */
function copyBonds(candidate: Candidate, { ledger, now }: Scene): Bond[] {
  if (isClosed(candidate.state)) return [];
  return ledger
    .withKey(candidate.marks.print ?? "")
    .filter((seat) => canSee(candidate, seat) && !isClosed(seat.candidate.state) && closedAt(seat.task, now) === null)
    .map(({ task }) => ({ kind: "series", task, reason: "has the same reporter, title and body" }));
}

function reviewBonds(candidate: Candidate, { ledger }: Scene): Bond[] {
  if (candidate.kind !== "pull_request") return [];
  return ledger
    .ofSignal(candidate.signal)
    .filter((seat) => (seat.candidate.role === "review") !== (candidate.role === "review"))
    .map(({ task }) => ({ kind: "related", task, reason: "a review of it" }));
}

/** All that ties a candidate to other tasks, short of its text. The order depends on no order of the board's. */
export function hardBonds(candidate: Candidate, scene: Scene): Bond[] {
  return [copyBonds, namingBonds, threadBonds, reviewBonds]
    .flatMap((find) => find(candidate, scene).sort((a, b) => a.task.id - b.task.id))
    .sort((a, b) => STRONGEST_FIRST.indexOf(a.kind) - STRONGEST_FIRST.indexOf(b.kind));
}
