import { type Candidate, taskKey } from "@muster/schema";
import { isEqual, omit } from "es-toolkit";
import type { Ledger, Task } from "./ledger.ts";
import { byFusionOrder } from "./order.ts";

/** A task is derived from all its candidates whenever one comes, so a script in a loop would slow Fuse without end. */
export const REPEATS_KEPT = 50;

/** What a capture can bring to a task beside its words and its time. */
const STATED = [
  ...(["role", "owner", "source", "state", "type", "urgency", "urgency_from", "assignee", "due"] as const),
  ...(["labels", "estimate_minutes", "waiting_on"] as const),
];

/** Nothing answers a capture or looks one up, unless it has a key, and then it has no print. */
export function mayBeRepeat({ role, marks }: Candidate): boolean {
  return role === "capture" && marks.print !== undefined;
}

function isRepeat(a: Candidate, b: Candidate): boolean {
  const isCopy = a.signal !== b.signal && a.marks.print === b.marks.print;
  return (
    isCopy && isEqual(a.marks.references, b.marks.references) && STATED.every((field) => isEqual(a[field], b[field]))
  );
}

/** Of the captures that `candidate` repeats word for word, its task keeps the first ones and the last. */
export function thinOutRepeats(candidate: Candidate, task: Task, ledger: Ledger): void {
  if (task.candidates.length <= REPEATS_KEPT || !mayBeRepeat(candidate)) return;
  const earlier = task.candidates.filter((other) => isRepeat(candidate, other)).sort(byFusionOrder);
  // One that began a task stays, so that its merge can be undone.
  for (const repeat of earlier.slice(REPEATS_KEPT - 2, -1).filter(({ joined }) => joined)) {
    ledger.vacate({ candidate: repeat, task });
    ledger.drop(omit(repeat, ["joined"]), `It is one of many repeats of ${taskKey(task.id)}.`);
  }
}
