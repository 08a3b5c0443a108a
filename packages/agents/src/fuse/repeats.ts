import { type Candidate, taskKey } from "@muster/schema";
import { memoize, omit } from "es-toolkit";
import type { Ledger, Task } from "./ledger.ts";
import { byFusionOrder } from "./order.ts";

/** A task is derived from all its candidates whenever one comes, so a script in a loop would slow Fuse without end. */
export const REPEATS_KEPT = 50;

/** All that a candidate adds to a task, but for its time and its own wording. */
const gistOf = memoize(
  ({ signal, source_id, at, started, url, title, quote, context, joined, marks, ...rest }: Candidate): string =>
    JSON.stringify([rest, omit(marks, ["names", "print"])]),
  { cache: new WeakMap() as never },
);

/** An item has a state of its own, a key is looked up, and a signal's other findings share its place in the index. */
function mayRepeat({ role, marks }: Candidate): boolean {
  return role === "capture" ? marks.series === undefined : role !== "remark" && marks.sole === true;
}

/** Of all that say what `candidate` says, its task keeps the first ones and the last. The others stay as signals. */
export function thinOutRepeats(candidate: Candidate, task: Task, ledger: Ledger): void {
  if (task.candidates.length <= REPEATS_KEPT || !mayRepeat(candidate)) return;
  const earlier = task.candidates.filter(
    (other) => other.signal !== candidate.signal && gistOf(other) === gistOf(candidate),
  );
  for (const repeat of earlier.sort(byFusionOrder).slice(REPEATS_KEPT - 2, -1)) {
    // One that began a task stays, so that its merge can be undone.
    if (repeat.joined) ledger.spare({ candidate: repeat, task }, `It is one of many repeats of ${taskKey(task.id)}.`);
  }
}
