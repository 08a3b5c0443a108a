import { taskKey } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { Output, Parsed } from "@muster/schema/operations/index";
import { type Need, needs } from "@muster/schema/operations/queue";
import type { Fragment } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { MAX_FAILURES } from "../tasks/lease.ts";
import { listTasks } from "./view.ts";

/** A weaker match is worth a line on the task, but not a question. */
const WORTH_ASKING = 0.3;

/** Selects the open tasks that `tasks` is likely a duplicate of, unless a link, a parent or a signal says how they differ. */
function duplicates(context: Context): Fragment {
  return context.sql`
    select alike.id, alike.title, item ->> 'reason' as reason
    from similars, json_array_elements(items) item, lateral (
      select id, title, closed_at, owner, parent, lead_signal, type from tasks where id = (item ->> 'id')::int offset 0) alike
    where task_id = tasks.id and (item ->> 'likely')::boolean and (item ->> 'score')::float8 >= ${WORTH_ASKING}
      and alike.closed_at is null and ${visible(context, "alike")}
      and (tasks.type = 'review') = (alike.type = 'review') and tasks.lead_signal <> alike.lead_signal and (tasks.parent = alike.parent) is not true
      and not exists (
        select from links where (task = tasks.id and other = alike.id) or (task = alike.id and other = tasks.id))`;
}

function conditionOf(context: Context, need: Need): Fragment {
  const { sql } = context;
  if (need === "escalated") return sql`failures >= ${MAX_FAILURES}`;
  if (need === "probably_done") return sql`probably_done`;
  return need === "triage" ? sql`status = 'triage'` : sql`exists (${duplicates(context)})`;
}

export async function inbox(context: Context, { need, ...paging }: Parsed<"inbox">): Promise<Output<"inbox">> {
  const { sql } = context;
  const conditions = (need ? [need] : needs).map((one) => conditionOf(context, one));
  // The conditions of the two partial indexes, word for word.
  const doubted = sql`
    select id from tasks where closed_at is null and (status = 'triage' or probably_done or failures > 0)
    union all select task_id from similars where items::text like '%"likely":true%'`;
  // An escalated task is parked too, and must be seen all the same.
  const awake = sql`(start_at is null or start_at <= ${context.now} or ${conditionOf(context, "escalated")})`;
  const page = await listTasks(
    context,
    sql`id in (${doubted}) and closed_at is null and ${awake} and (${sql` or `.join(conditions)})`,
    paging,
  );
  const rows = await sql<
    { id: number; met: boolean[]; quote: string; duplicates: { id: number; title: string; reason: string }[] }[]
  >`
    select id, to_json(array[${sql`,`.join(needs.map((one) => conditionOf(context, one)))}]) as met,
      to_json(array(select listed from (${duplicates(context)}) listed)) as duplicates,
      coalesce((
        select data ->> 'quote' from candidates where task_id = tasks.id and signal_id = lead_signal
          and ${visible(context, "candidates")} limit 1), '') as quote
    from tasks where id = any(${page.items.map(({ id }) => taskId.parse(id))})`;
  const details = new Map(rows.map((row) => [taskKey(row.id), row]));
  const items = page.items.flatMap((task) => {
    const row = details.get(task.id);
    if (!row) return [];
    const alike = row.duplicates.map((duplicate) => ({ ...duplicate, id: taskKey(duplicate.id) }));
    return { ...task, needs: needs.filter((_, place) => row.met[place]), quote: row.quote, duplicates: alike };
  });
  return { ...page, items };
}
