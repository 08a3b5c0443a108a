import { MusterError, type TaskLink, taskKey } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import type { MergedParts, TaskRow } from "@muster/schema/tables/tasks";
import { disinherit } from "../fusion/inherit.ts";
import { linkUnlessCycle } from "../fusion/links.ts";
import { insertRows, lock, recordset, visible } from "../legacy-sql.ts";
import type { Call } from "../runtime/call.ts";
import type { Context } from "../runtime/context.ts";
import { lockTask, requireTask, survivorOf } from "../tasks/find.ts";
import { auditTasks, rankTasks } from "../tasks/judge.ts";
import { UNHELD } from "../tasks/own-fields.ts";
import { recordUndo } from "../tasks/undo-log.ts";
import { updateTasks } from "../tasks/update.ts";

/** Returns the id of the task that comes out: the merged one that `id` names, or else the last to have joined it. */
export async function unmerge(call: Call, { id, signal, source }: Parsed<"task_unmerge">): Promise<number> {
  const { sql } = call;
  await lock(sql, "fusion");
  const task = await lockTask(call, id);
  if (signal === undefined && task.id !== id) return reinstateTask(call, id, { apart: true });
  const signals = await sql<{ id: number; owner: string | null; named: boolean; merged: number | null }[]>`
    select signal_id as id, owner,
      data ->> 'source_id' = ${signal ?? null} and (data ->> 'source' = ${source ?? null}) is not false as named,
      (select min(id) from merges, json_array_elements(parts -> 'candidates') moved
        where survivor = ${task.id} and merged_into = survivor and (moved ->> 'signal_id')::bigint = signal_id) as merged
    from candidates where task_id = ${task.id} and ${visible(call, "candidates")}
    order by data ->> 'joined' is null, data ->> 'started' desc, id desc`;
  const leaving = signal === undefined ? signals[0] : signals.find(({ named }) => named);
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

/** Gives a signal's part in a task a new task of its own. The caller holds the fusion lock. */
export async function detachSignal(
  context: Context,
  from: number,
  signal: { id: number; owner: string | null },
): Promise<number> {
  const { sql } = context;
  const [{ id }] = await sql<
    [{ id: number }]
  >`update team set last_task_id = last_task_id + 1 returning last_task_id as id`;
  await sql`
    update candidates set task_id = ${id}, data = (data::jsonb - 'joined')::json
    where task_id = ${from} and signal_id = ${signal.id}`;
  await updateTasks(context, [
    { id: from, event: signal.owner === null ? { data: { unmerged: taskKey(id) } } : undefined },
    { id, create: { owner: signal.owner }, event: { data: { unmerged_from: taskKey(from) } } },
  ]);
  await auditTasks(context, [id]);
  await rankTasks(context, [id]);
  return id;
}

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
  await recordUndo(call, id, [{ did: "unmerge", into: survivor }]);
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
  // Its parent may have been merged or erased since.
  await sql`
    update tasks set parent = (select id from tasks above where above.id = ${survivorOf(sql, sql`tasks.parent`)}) where id = ${id}`;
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
