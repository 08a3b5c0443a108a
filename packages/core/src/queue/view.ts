import { present, summarize, type TaskDetails, type TaskRecord } from "@muster/agents/task-view";
import { type Task, type TaskSummary, toInstant } from "@muster/schema";
import type { Page } from "@muster/schema/operations/contract";
import { z } from "zod";
import type { Fragment } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import { pageFrom, readCursor } from "../paging.ts";
import type { Context } from "../runtime/context.ts";
import { byRank, keptApart, openPrerequisites, requireTask } from "../tasks/find.ts";
import { withGoal } from "./goals.ts";

const SOURCES_LISTED = 20;
const SOURCES_SHOWN = 200;

function recordColumns(context: Context, sources: number): Fragment {
  const { sql } = context;
  return sql`
    tasks.*, ${openPrerequisites(sql)} as blocked_by,
    coalesce((select reasons from scores where task_id = tasks.id), '[]') as reasons,
    to_json(array(
      select data from candidates where task_id = tasks.id and ${visible(context, "candidates")}
      order by signal_id limit ${sources})) as candidates`;
}

const rankCursor = z.tuple([
  z.coerce.number().int().min(0).max(9),
  z.coerce.number(),
  z.iso.datetime().refine((time) => time > "0001"),
  z.coerce
    .number()
    .int()
    .min(0)
    .max(2 ** 31 - 1),
]);

export function afterCursor({ sql }: Context, cursor: string | undefined): Fragment {
  if (!cursor) return sql`true`;
  const [tier, score, opened, id] = readCursor(cursor.split("_"), rankCursor);
  return sql`(${byRank(sql)}) > (${tier}, ${-score}, ${opened}, ${id})`;
}

/** A page of the tasks that meet a condition and that the actor may see, in rank order. */
export async function listTasks(
  context: Context,
  condition: Fragment,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<Page<TaskSummary>> {
  const { sql } = context;
  const rows = await sql<TaskRecord[]>`
    select ${recordColumns(context, SOURCES_LISTED)} from tasks
    where ${condition} and ${afterCursor(context, cursor)} and ${visible(context, "tasks")}
    order by ${byRank(sql)} limit ${limit + 1}`;
  const page = pageFrom(rows, limit, ({ tier, score, opened_at, id }) => [tier, score, opened_at, id].join("_"));
  return { ...page, items: page.items.map(summarize) };
}

/** These tasks, in this order. */
export async function summarizeTasks(context: Context, ids: number[]): Promise<TaskSummary[]> {
  const rows = await context.sql<TaskRecord[]>`
    select ${recordColumns(context, SOURCES_LISTED)} from tasks
    where id = any(${ids}) and ${visible(context, "tasks")} order by array_position(${ids}::int[], id)`;
  return rows.map(summarize);
}

/** Of each merge, the merged task's words, and the survivor's if a better source took their place. */
function mergedWords(context: Context): Fragment {
  const { sql } = context;
  return sql`array(
    select json_build_object('id', was.id, 'title', coalesce(nullif(was.title, ''), signals.title),
      'description', coalesce(was.overrides ->> 'description', was.description, signals.body))
    from merges, unnest(array[parts -> 'survivor', parts -> 'task']) as party,
      json_to_record(nullif(party::text, 'null')::json) as was (id int, owner text, title text, description text, overrides json, lead_signal bigint)
      join signals on signals.id = was.lead_signal
    where survivor = tasks.id and parts ->> 'task' is not null and ${visible(context, "was")} and ${visible(context, "signals")}
      and (was.id = merges.id or (was.lead_signal <> tasks.lead_signal and was.overrides ->> 'description' is null))
    order by was.id, merges.id limit ${SOURCES_LISTED})`;
}

export async function showTask(context: Context, id: number): Promise<Task> {
  const { sql } = context;
  const [row] = await sql<(TaskRecord & { details: TaskDetails })[]>`
    select ${recordColumns(context, SOURCES_SHOWN)}, json_build_object(
      'description', coalesce(description, (select body from signals where id = lead_signal), ''),
      'merged', ${mergedWords(context)},
      'audit', (select audit from audits where task_id = tasks.id),
      'factors', coalesce((select factors from scores where task_id = tasks.id), '[]'),
      'scored_by', coalesce((select scored_by from scores where task_id = tasks.id), 'rules'),
      'similar', array(
        select item::jsonb || jsonb_build_object('title', alike.title)
        from similars, json_array_elements(items) with ordinality as listed (item, place)
        join tasks alike on alike.id = (item ->> 'id')::int
        where task_id = tasks.id and ${visible(context, "alike")} and not ${keptApart(sql, "alike")} order by place),
      'links', array(
        select json_build_object('task', task, 'other', other, 'kind', links.kind, 'title', linked.title, 'status', linked.status)
        from links join tasks linked on linked.id = task + other - tasks.id
        where (task = tasks.id or other = tasks.id) and ${visible(context, "linked")}
        order by linked.id, links.kind, task limit ${SOURCES_SHOWN}),
      'comments', array(
        select json_build_object('author', author, 'text', text, 'at', at) from comments
        where task_id = tasks.id and ${visible(context, "comments")} order by id)) as details
    from tasks where id = ${id} and ${visible(context, "tasks")}`;
  if (!row) return showTask(context, (await requireTask(context, id)).id);
  const comments = row.details.comments.map((comment) => ({ ...comment, at: toInstant(Date.parse(comment.at)) }));
  return withGoal(context, present(row, { ...row.details, comments }));
}
