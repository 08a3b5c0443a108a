import type { TaskLink } from "@muster/schema";
import type { MergedParts } from "@muster/schema/tables/tasks";
import { chunk, difference, omit, uniq } from "es-toolkit";
import { detachSignal } from "../fusion/unmerge.ts";
import { record } from "../journal/journal.ts";
import { countsForTask, updateRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { auditTasks, rankTasks } from "../tasks/judge.ts";
import type { OwnFields } from "../tasks/own-fields.ts";
import { deleteTasks, updateTasks } from "../tasks/update.ts";
import type { Affected, Forgotten } from "./traces.ts";

const BATCH = 250;

/** Tasks that were made of these signals alone go. Those with other signals are derived anew from them. */
export async function eraseFromTasks(context: Context, signals: Forgotten[]): Promise<Affected> {
  const { sql } = context;
  const ids = signals.map(({ id }) => id);
  const held = await sql<{ id: number; shaped: boolean }[]>`
    with gone as (delete from candidates where signal_id = any(${ids}::bigint[]) returning task_id, owner)
    select id, bool_or(${countsForTask(sql, "gone")}) as shaped from gone join tasks on id = task_id group by id order by id`;
  const shaped = held.filter((task) => task.shaped).map(({ id }) => id);
  const emptied = await sql<{ id: number }[]>`
    select id from tasks where id = any(${shaped}) and not exists (
      select from candidates where task_id = tasks.id and data ->> 'role' <> 'remark' and ${countsForTask(sql, "candidates")})`;
  const erased = emptied.map(({ id }) => id);
  const changed = difference(shaped, erased);
  const titles = new Set(signals.map(({ title }) => title));
  const merged = await eraseFromMerges(
    context,
    held.map(({ id }) => id),
    new Set(ids),
    titles,
  );
  const neighbours = await eraseTasks(context, erased);
  for (const batch of chunk(uniq([...changed, ...neighbours]), BATCH)) {
    await updateTasks(
      context,
      batch.map((id) => ({ id, edit: (task) => withoutTitle(task, titles) })),
    );
    await auditTasks(context, batch);
    await rankTasks(context, batch);
  }
  return {
    erased,
    changed,
    merged,
    linked: difference(
      held.map(({ id }) => id),
      shaped,
    ),
  };
}

/** A task that was added by hand has its signal's title as an override, which a merge passes on. */
function withoutTitle<Task extends OwnFields>(task: Task, titles: Set<string>): Task {
  const { title } = task.overrides;
  return title && titles.has(title) ? { ...task, overrides: omit(task.overrides, ["title"]) } : task;
}

/** A merge keeps both tasks as they were. Their derived words go, since an unmerge derives them anew. */
async function eraseFromMerges(
  { sql }: Context,
  survivors: number[],
  signals: Set<number>,
  titles: Set<string>,
): Promise<number[]> {
  const merges = await sql<
    { id: number; parts: MergedParts }[]
  >`select id, parts from merges where survivor = any(${survivors})`;
  const wordless = {
    title: "",
    description: null,
    labels: [],
    subjects: null,
    details: null,
    assignee: null,
    offered_to: null,
    waiting_on: null,
    notice: null,
  };
  const blank = (task: MergedParts["task"]): MergedParts["task"] =>
    task && { ...withoutTitle(task, titles), ...wordless };
  const rows = merges.map(({ id, parts }) => ({
    id,
    parts: {
      ...{ ...parts, task: blank(parts.task), survivor: blank(parts.survivor), reason: "forgotten" },
      candidates: parts.candidates.filter(({ signal_id }) => !signals.has(signal_id)),
    },
  }));
  await updateRows(sql, "merges", rows);
  return merges.map(({ id }) => id);
}

/** Returns the tasks that were linked to these. */
async function eraseTasks(context: Context, ids: number[]): Promise<number[]> {
  const { sql } = context;
  // Someone's private request that had joined one of them is still their work.
  const strays = await sql<{ task_id: number; id: number; owner: string }[]>`
    select distinct task_id, signal_id as id, owner from candidates where task_id = any(${ids}) and data ->> 'role' <> 'remark'`;
  const links = await sql<TaskLink[]>`select * from links where task = any(${ids}) or other = any(${ids})`;
  const gone = await deleteTasks(context, ids);
  for (const stray of strays) await detachSignal(context, stray.task_id, stray);
  await sql`
    update candidates set task_id = null, data = (data::jsonb - 'joined' || '{"dropped": "Its task was erased."}')::json
    where task_id = any(${ids})`;
  await sql`delete from task_goals where task_id = any(${ids})`;
  await record(
    context,
    gone.map((task) => ({ type: "task.erased", ...task })),
  );
  return difference(
    links.flatMap(({ task, other }) => [task, other]),
    ids,
  );
}
