import { MusterError, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { uniq } from "es-toolkit";
import { inherit } from "../fusion/inherit.ts";
import { type Merge, mergeTask } from "../fusion/merge.ts";
import type { Call } from "../runtime/call.ts";
import type { Context } from "../runtime/context.ts";
import { lockTask } from "../tasks/find.ts";
import { heldBy, requireSay } from "../tasks/lease.ts";
import { overriding } from "../tasks/own-fields.ts";
import { recordUndo } from "../tasks/undo-log.ts";
import { updateTasks } from "../tasks/update.ts";
import { requireOpen } from "./change.ts";
import { cycleError, lockPair } from "./links.ts";

function requireMergeable(call: Call, merged: TaskRow, survivor: TaskRow): void {
  const [from, into] = [taskKey(merged.id), taskKey(survivor.id)];
  if (from === into) throw new MusterError("conflict", `Both are ${into} already.`);
  if (merged.owner === null && survivor.owner !== null) {
    throw new MusterError("conflict", `${into} is private and ${from} is not. Merge them the other way round.`);
  }
  // Open work must not vanish into a closed task.
  if (merged.closed_at === null) requireOpen(survivor);
  if (survivor.closed_at === null) requireOpen(merged);
  if (merged.holder === null) return;
  requireSay(call, merged);
  if (survivor.holder !== null && survivor.holder !== merged.holder)
    throw heldBy(merged, `Another holds ${into}: release one first.`);
}

/** The caller holds the fusion lock and both rows. */
export async function mergeLocked(
  context: Context,
  merged: TaskRow,
  survivor: TaskRow,
  how: Pick<Merge, "reason" | "by_hand">,
): Promise<void> {
  const { id } = survivor;
  const { links, cycles } = await mergeTask(context, { from: merged.id, into: id, ...how });
  const circle = cycles.find((cycle) => cycle.length > 2);
  if (circle) throw cycleError(circle);
  const linked = uniq(links.flatMap(({ task, other }) => [task, other])).filter((other) => other !== id);
  const event = merged.owner === survivor.owner ? { data: { merged: taskKey(merged.id) } } : undefined;
  await updateTasks(context, [
    { id, edit: (own) => inherit(own, merged, how), event },
    ...linked.map((other) => ({ id: other })),
  ]);
}

/** Returns the survivor's id. */
export async function mergeByHand(call: Call, from: number, into: number): Promise<number> {
  const [merged, survivor] = await lockPair(call, from, into);
  requireMergeable(call, merged, survivor);
  const { id } = survivor;
  await mergeLocked(call, merged, survivor, { reason: `merged by ${call.actor}`, by_hand: true });
  if (survivor.closed_at === null && (await lockTask(call, id)).closed_at !== null) {
    // The merged task was open only because a member had reopened it.
    await updateTasks(call, [{ id, edit: (own) => overriding(own, { status: "todo" }) }]);
  }
  await recordUndo(call, merged.id, [{ did: "merge", into: id }]);
  return id;
}
