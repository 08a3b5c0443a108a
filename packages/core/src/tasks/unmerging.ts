import { MusterError, taskKey } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import { linkUnlessCycle } from "../fusion/links.ts";
import type { Call } from "../operations/call.ts";
import { visible } from "../privacy.ts";
import type { Context } from "../store/context.ts";
import { lock } from "../store/locks.ts";
import { remember } from "../undo/deeds.ts";
import { lockTask } from "./find.ts";
import { auditTasks, rankTasks } from "./judge.ts";
import { reinstateTask } from "./reinstate.ts";
import { updateTasks } from "./update.ts";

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
  await remember(call, alone, [{ did: "unmerge", into: task.id }]);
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
