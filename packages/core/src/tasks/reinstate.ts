import { MusterError, type TaskLink, taskKey } from "@muster/schema";
import type { MergedParts, TaskRow } from "@muster/schema/tables/tasks";
import { disinherit } from "../fusion/inherit.ts";
import { linkUnlessCycle } from "../fusion/links.ts";
import type { Call } from "../operations/call.ts";
import { visible } from "../privacy.ts";
import { insertRows, recordset } from "../store/bulk.ts";
import { remember } from "../undo/deeds.ts";
import { lockTask, requireTask, survivorOf } from "./find.ts";
import { auditTasks, rankTasks } from "./judge.ts";
import { UNHELD } from "./own-fields.ts";
import { updateTasks } from "./update.ts";

interface MergeRow {
  id: number;
  survivor: number;
  merged_into: number;
  parts: MergedParts;
}

/** Puts a merged task back as it was. What came to the survivor after the merge stays there. */
export async function reinstateTask(call: Call, id: number, { apart }: { apart: boolean }): Promise<number> {
  const { survivor, parts } = await takeMerge(call, id);
  const before = await lockTask(call, survivor);
  await moveBack(call, id, before, parts);
  const linked = await relink(call, id, parts, apart ? [{ task: id, other: survivor, kind: "apart" }] : []);
  const isSeen = parts.owner === before.owner;
  await updateTasks(call, [
    {
      id: survivor,
      edit: (own) => disinherit(own, parts),
      event: isSeen ? { data: { unmerged: taskKey(id) } } : undefined,
    },
    { id, create: { owner: parts.owner }, event: { type: "task.unmerged", data: { from: taskKey(survivor) } } },
    ...linked.filter((other) => other !== id && other !== survivor).map((other) => ({ id: other })),
  ]);
  await auditTasks(call, [id]);
  await rankTasks(call, [id]);
  await remember(call, id, [{ did: "unmerge", into: survivor }]);
  return id;
}

async function takeMerge(call: Call, id: number): Promise<MergeRow> {
  await requireTask(call, id);
  const [merge] = await call.sql<MergeRow[]>`delete from merges where id = ${id} returning *`;
  if (!merge || (merge.parts.owner ?? call.actor) !== call.actor) {
    throw new MusterError("conflict", `${taskKey(id)} is not merged into another task.`);
  }
  if (merge.merged_into !== merge.survivor) {
    const between = taskKey(merge.merged_into);
    throw new MusterError(
      "conflict",
      `${taskKey(id)} went into ${between}, which was merged in turn. Unmerge ${between} first.`,
    );
  }
  return merge;
}

async function moveBack({ sql }: Call, id: number, survivor: TaskRow, parts: MergedParts): Promise<void> {
  // An ended episode has its time added to its slot.
  const moved = await sql`
    update candidates set task_id = ${id} from ${recordset(sql, "candidates", parts.candidates)} own
    where candidates.task_id = ${survivor.id} and candidates.signal_id = own.signal_id
      and (candidates.slot = own.slot or starts_with(candidates.slot, own.slot || '@'))`;
  const left =
    await sql`select from candidates where task_id = ${survivor.id} and ${visible({ sql, actor: survivor.owner }, "candidates")} limit 1`;
  if (!moved.count || !left.length) {
    throw new MusterError(
      "conflict",
      `One of the two has no signal of its own any more, so ${taskKey(id)} cannot come back.`,
    );
  }
  await sql`update comments set task_id = ${id} where id = any(${parts.comments})`;
  await sql`update tasks set parent = ${id} where id = any(${parts.subtasks})`;
  await sql`
    with recursive within as (
      select id from merges where survivor = ${survivor.id} and merged_into = ${id}
      union select merges.id from merges join within on merged_into = within.id where survivor = ${survivor.id})
    update merges set survivor = ${id} where id in (select id from within)`;
  if (!parts.task) return;
  // The claim goes back with it, unless it has ended since.
  const claim = parts.task.claim_token === survivor.claim_token ? { lease_until: survivor.lease_until } : UNHELD;
  await insertRows(sql, "tasks", [{ ...parts.task, ...claim }]);
  await sql`update tasks set parent = ${survivorOf(sql, sql`parent`)} where id = ${id}`;
}

/** Swaps the links that the survivor gained for those that the merged task had, and returns the tasks at their ends. */
async function relink(call: Call, id: number, { links, gained }: MergedParts, more: TaskLink[]): Promise<number[]> {
  const { sql } = call;
  const asTheyStand = (some: TaskLink[]): Promise<TaskLink[]> => sql<TaskLink[]>`
    select ${survivorOf(sql, sql`task`)} as task, ${survivorOf(sql, sql`other`)} as other, kind
    from ${recordset(sql, "links", some)}`;
  const [lost, restored] = await Promise.all([asTheyStand(gained), asTheyStand(links)]);
  await sql`delete from links where (task, other, kind) in (select task, other, kind from ${recordset(sql, "links", lost)})`;
  const ends = [...lost, ...restored].flatMap(({ task, other }) => [task, other]);
  const existing = (await sql<{ id: number }[]>`select id from tasks where id = any(${ends})`).map((task) => task.id);
  const stillThere = new Set([id, ...existing]);
  await linkUnlessCycle(call, [
    ...restored.filter(({ task, other }) => stillThere.has(task) && stillThere.has(other)),
    ...more,
  ]);
  return existing;
}
