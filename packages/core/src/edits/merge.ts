import { MusterError, taskKey } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import type { TaskRow } from "@muster/schema/tables";
import { linkUnlessCycle } from "../fusion/links.ts";
import { detachSignal, mergeLocked, reverseMerge } from "../fusion/merge.ts";
import type { Call } from "../runtime/call.ts";
import { lockTask } from "../tasks/find.ts";
import { heldBy, requireAuthority } from "../tasks/lease.ts";
import { overriding } from "../tasks/own-fields.ts";
import { updateTasks } from "../tasks/update.ts";
import { lockPair, recordUndo, requireOpen } from "./change.ts";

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
  requireAuthority(call, merged);
  if (survivor.holder !== null && survivor.holder !== merged.holder)
    throw heldBy(merged, `Another holds ${into}: release one first.`);
}

/** Returns the survivor's id. */
export async function mergeByHand(call: Call, from: number, into: number): Promise<number> {
  await call.store.locks.fusion();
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

/** Returns the id of the task that comes out: the merged one that `id` names, or else the last to have joined it. */
export async function unmerge(call: Call, { id, signal, source }: Parsed<"task_unmerge">): Promise<number> {
  await call.store.locks.fusionAndLinks();
  const task = await lockTask(call, id);
  if (signal === undefined && task.id !== id) return reinstateTask(call, id, { apart: true });
  const signals = await call.store.candidates.signalsOfTask(task.id);
  const named = signals.find((other) => other.source_id === signal && other.source === (source ?? other.source));
  const leaving = signal === undefined ? signals[0] : named;
  if (!leaving) throw new MusterError("not_found", `${taskKey(task.id)} has no signal "${signal}".`);
  const staying = signals.filter(
    (other) => other.id !== leaving.id && (other.owner === null || other.owner === task.owner),
  );
  if (!staying.length) throw new MusterError("conflict", `${taskKey(task.id)} has nothing else merged into it.`);
  const last = signal === undefined ? (leaving.merged ?? signals.find(({ merged }) => merged)?.merged) : undefined;
  if (last) return reinstateTask(call, last, { apart: true });
  const alone = await detachSignal(call, task.id, leaving);
  await linkUnlessCycle(call, [{ task: alone, other: task.id, kind: "apart" }]);
  await recordUndo(call, alone, [{ did: "unmerge", into: task.id }]);
  return alone;
}

/** The caller holds the locks on fusion and links. */
export async function reinstateTask(call: Call, id: number, how: { apart: boolean }): Promise<number> {
  const survivor = await lockTask(call, id);
  const merge = await call.store.merges.find(id);
  if (!merge?.parts) throw new MusterError("conflict", `${taskKey(id)} is not merged into another task.`);
  if (merge.merged_into !== merge.survivor) {
    const between = taskKey(merge.merged_into);
    const message = `${taskKey(id)} went into ${between}, which was merged in turn. Unmerge ${between} first.`;
    throw new MusterError("conflict", message);
  }
  await reverseMerge(call, merge, survivor, how);
  await recordUndo(call, id, [{ did: "unmerge", into: survivor.id }]);
  return id;
}
