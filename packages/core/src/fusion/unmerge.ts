import { MusterError, type TaskLink, taskKey } from "@muster/schema";
import type { MergedParts, TaskRow } from "@muster/schema/tables/tasks";
import { without } from "es-toolkit";
import type { Context, SystemContext } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { auditTasks, rankTasks } from "../tasks/judge.ts";
import { UNHELD } from "../tasks/own-fields.ts";
import { restoreTask, setUnjournaled, updateTasks } from "../tasks/update.ts";
import { linkUnlessCycle } from "./links.ts";
import { disinherit } from "./merge.ts";

/** Gives a signal's part in a task a new task of its own. The caller holds the fusion lock. */
export async function detachSignal(
  context: Context,
  from: number,
  signal: { id: number; owner: string | null },
): Promise<number> {
  const { store } = asSystem(context);
  const id = await store.tasks.takeIds(1);
  await store.candidates.moveSignal(signal.id, from, id);
  await updateTasks(context, [
    { id: from, event: signal.owner === null ? { data: { unmerged: taskKey(id) } } : undefined },
    { id, create: { owner: signal.owner }, event: { data: { unmerged_from: taskKey(from) } } },
  ]);
  await auditTasks(context, [id]);
  await rankTasks(context, [id]);
  return id;
}

/**
 * Puts a merged task back as it was. What came to the survivor after the merge stays there. The caller holds the locks
 * on fusion and links, and the survivor's row.
 */
export async function reverseMerge(
  given: Context,
  { id, parts }: { id: number; parts: MergedParts },
  survivor: TaskRow,
  { apart }: { apart: boolean },
): Promise<void> {
  const context = asSystem(given);
  await moveBack(context, id, survivor, parts);
  const linked = await relink(context, id, parts, apart ? [{ task: id, other: survivor.id, kind: "apart" }] : []);
  const event = parts.owner === survivor.owner ? { data: { unmerged: taskKey(id) } } : undefined;
  await updateTasks(context, [
    { id: survivor.id, edit: (own) => disinherit(own, parts), event },
    { id, create: { owner: parts.owner }, event: { type: "task.unmerged", data: { from: taskKey(survivor.id) } } },
    ...without(linked, id, survivor.id).map((other) => ({ id: other })),
  ]);
  await auditTasks(context, [id]);
  await rankTasks(context, [id]);
}

async function moveBack(context: SystemContext, id: number, survivor: TaskRow, parts: MergedParts): Promise<void> {
  const [{ store }, { task }] = [context, parts];
  const moved = await store.candidates.moveSlots(parts.candidates, survivor.id, id);
  if (!moved || !(await store.candidates.anyCountsFor(survivor.id, survivor.owner))) {
    const message = `One of the two has no signal of its own any more, so ${taskKey(id)} cannot come back.`;
    throw new MusterError("conflict", message);
  }
  await store.merges.reverse(id, survivor.id);
  if (task) {
    // The claim goes back with it, unless it has ended since.
    const claim = task.claim_token === survivor.claim_token ? { lease_until: survivor.lease_until } : UNHELD;
    // Its parent may have been merged or erased since.
    const parents = task.parent ? [task.parent] : [];
    const [merge] = await store.merges.survivors(parents);
    const [parent] = await store.tasks.lockRows(merge ? [merge.survivor] : parents);
    await restoreTask(context, { ...task, ...claim, parent: parent?.id ?? null });
  }
  const subtasks = parts.subtasks.map((subtask) => ({ id: subtask, parent: id }));
  await Promise.all([store.comments.move(parts.comments, id), setUnjournaled(context, subtasks)]);
}

function endsOf(links: TaskLink[]): number[] {
  return links.flatMap(({ task, other }) => [task, other]);
}

/** Swaps the links that the survivor gained for those that the merged task had, and returns the tasks at their ends. */
async function relink(context: SystemContext, id: number, parts: MergedParts, more: TaskLink[]): Promise<number[]> {
  const { store } = context;
  const merges = await store.merges.survivors(endsOf([...parts.gained, ...parts.links]));
  const survivorOf = (task: number): number => merges.find((merge) => merge.id === task)?.survivor ?? task;
  const follow = ({ task, other, kind }: TaskLink): TaskLink => ({
    task: survivorOf(task),
    other: survivorOf(other),
    kind,
  });
  const [lost, restored] = [parts.gained.map(follow), parts.links.map(follow)];
  await store.links.delete(lost);
  const existing = (await store.tasks.lockRows(endsOf([...lost, ...restored]))).map((task) => task.id);
  const stillThere = new Set([id, ...existing]);
  const possible = restored.filter(({ task, other }) => stillThere.has(task) && stillThere.has(other));
  await linkUnlessCycle(context, [...possible, ...more]);
  return existing;
}
