import { redirectLink } from "@muster/agents/dependencies";
import { dueInstant, MusterError, type Overrides, type TaskLink, taskKey, urgencies } from "@muster/schema";
import type { MergedParts, TaskRow } from "@muster/schema/tables";
import { isUndefined, omit, omitBy, pick, union, uniq, without } from "es-toolkit";
import { record } from "../journal/journal.ts";
import type { Context, SystemContext } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { judgeTasks } from "../tasks/judge.ts";
import { type OwnFields, settingsChanged, stillStands, takenBack, UNHELD } from "../tasks/own-fields.ts";
import { deleteTasks, moveSubtasks, restoreTask, setUnjournaled, updateTasks } from "../tasks/update.ts";
import { cycleError, endsOf, type Linked, linkUnlessCycle } from "./links.ts";

export interface Merge {
  from: number;
  into: number;
  reason: string;
  /** A member chose the survivor. */
  by_hand?: boolean;
}

/**
 * Moves all that one task has to another, and keeps what undoing needs. The caller holds the locks on fusion and
 * links, and then updates the survivor with `inherit`, and the tasks of the returned links.
 */
export async function mergeTask(
  context: SystemContext,
  { from, into, reason, by_hand }: Merge,
): Promise<MergedParts & Pick<Linked, "cycles">> {
  const { store } = context;
  const rows = await store.tasks.lockRows([from, into]);
  const [task = null, survivor = null] = [from, into].map((id) => rows.find((row) => row.id === id));
  const [subtasks, candidates, links, comments] = await Promise.all([
    moveSubtasks(context, from, into),
    store.candidates.moveAll(from, into),
    store.links.deleteAllOf(from),
    store.comments.moveAll(from, into),
    store.merges.redirect(from, into),
  ]);
  const owner = candidates.some((candidate) => candidate.owner === null) ? null : (candidates[0]?.owner ?? null);
  // A private task adds nothing to a shared one, so only the private tasks that waited for it follow.
  const following =
    owner === null || owner === survivor?.owner
      ? links
      : links.filter((link) => link.kind === "depends" && link.other === from);
  const redirected = following.map((link) => redirectLink(link, from, into));
  const { added: gained, cycles } = await linkUnlessCycle(context, redirected);
  const parts = { task, owner, candidates, links, comments, subtasks, survivor, gained, reason, by_hand };
  const data = { into: taskKey(into), reason };
  await Promise.all([
    store.merges.insert([{ id: from, survivor: into, merged_into: into, parts }]),
    task && deleteTasks(context, [from]),
    task && record(context, [{ type: "task.merged", task_id: from, owner: task.owner, data }]),
  ]);
  return { ...parts, cycles };
}

/** The caller holds the locks on fusion and links, and both rows. */
export async function mergeLocked(
  context: Context,
  merged: TaskRow,
  survivor: TaskRow,
  how: Pick<Merge, "reason" | "by_hand">,
): Promise<void> {
  const { id } = survivor;
  const { links, cycles } = await mergeTask(asSystem(context), { from: merged.id, into: id, ...how });
  const circle = cycles.find((cycle) => cycle.length > 2);
  if (circle) throw cycleError(circle);
  const linked = without(uniq(endsOf(links)), id);
  const event = merged.owner === survivor.owner ? { data: { merged: taskKey(merged.id) } } : undefined;
  await updateTasks(context, [
    { id, edit: (own) => inherit(own, merged, how), event },
    ...linked.map((other) => ({ id: other })),
  ]);
}

/** A task that its fusion has only just made has no derived fields yet. */
type Party = OwnFields & Partial<Pick<TaskRow, "urgency" | "due">>;

/** The fields on which a merge must not let go of the more pressing value, each with how pressing a task's is. */
const PRESSURE = {
  urgency: ({ urgency = "low" }: Party): number => urgencies.indexOf(urgency),
  due: ({ due }: Party): number => (due ? -Date.parse(dueInstant(due, "UTC")) : -Infinity),
};
type Pressing = keyof typeof PRESSURE;
const PRESSING = Object.keys(PRESSURE) as Pressing[];

/** Whose setting holds. The lack of one counts too, since the sources then decide. */
function decisive(field: Pressing, survivor: Party, merged: Party, byHand: boolean): Party {
  const [own, other] = [PRESSURE[field](survivor), PRESSURE[field](merged)];
  const isSet = ({ overrides }: Party): boolean => overrides[field] !== undefined;
  if (own === other) return isSet(survivor) ? survivor : merged;
  // Only a member may do away with what a member set.
  return other > own && (byHand || isSet(merged)) ? merged : survivor;
}

function inheritedOverrides(survivor: Party, merged: Party, byHand: boolean): Overrides {
  const passed = omit(merged.overrides, byHand ? ["status", "title", "description"] : ["status", "description"]);
  const pressing = PRESSING.map((field) => [field, decisive(field, survivor, merged, byHand).overrides[field]]);
  const labels = { ...merged.overrides.labels, ...survivor.overrides.labels };
  return omitBy({ ...passed, ...survivor.overrides, ...Object.fromEntries(pressing), labels }, isUndefined);
}

/**
 * What members set on a merged task holds for its survivor, unless they set that there too. The survivor keeps its
 * description, and gets the earlier deadline and the higher urgency.
 */
export function inherit(survivor: Party, merged: Party, { by_hand = false }: Pick<MergedParts, "by_hand"> = {}): Party {
  if (merged.owner !== survivor.owner) return survivor;
  const { holder, claim_token, claimed_at, lease_until } = survivor.holder === null ? merged : survivor;
  return {
    ...survivor,
    ...Object.fromEntries(PRESSING.map((field) => [field, decisive(field, survivor, merged, by_hand)[field]])),
    ...{ holder, claim_token, claimed_at, lease_until },
    overrides: inheritedOverrides(survivor, merged, by_hand),
    skills: union(survivor.skills, merged.skills),
    ousted: without(union(survivor.ousted, merged.ousted), holder ?? ""),
    created_by: survivor.created_by ?? merged.created_by,
    touched_at: survivor.touched_at ?? merged.touched_at,
  };
}

/** Takes from the survivor what it has of the merged task, unless somebody has changed that since. */
function disinherit(task: OwnFields, parts: MergedParts): OwnFields {
  const { survivor, task: merged } = parts;
  if (!survivor || !merged || merged.owner !== survivor.owner) return task;
  const joined = inherit(survivor, merged, parts);
  // Merges in an older store passed on the words too.
  const overrides = { ...pick(merged.overrides, ["title", "description"]), ...joined.overrides };
  const inherited = settingsChanged(survivor, { ...joined, overrides }).filter((setting) => stillStands(task, setting));
  const hasItsClaim = merged.claim_token !== null && merged.claim_token === task.claim_token;
  return { ...inherited.reduce(takenBack, task), created_by: survivor.created_by, ...(hasItsClaim && UNHELD) };
}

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
  await judgeTasks(context, [id]);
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
  await judgeTasks(context, [id]);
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
