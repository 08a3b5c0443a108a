import { type Plan, taskKey } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables/signals";
import { upsertRows } from "../legacy-sql.ts";
import { eraseFromReports } from "../research/forget.ts";
import type { Context } from "../runtime/context.ts";
import { ERASED_ANSWER } from "../runtime/idempotency.ts";
import { markStale } from "../tasks/update.ts";
import { MORNING_PLAN } from "../webhooks/morning.ts";

export type Forgotten = Pick<SignalRow, "id" | "source" | "source_id" | "owner" | "kind" | "title">;

/** The tasks that held a forgotten signal. */
export interface Affected {
  erased: number[];
  changed: number[];
  /** Merged into one of the others. */
  merged: number[];
  /** Shared tasks to which a private signal added nothing. */
  linked: number[];
}

/** Of an event's data, what cannot hold a source's words. */
const WORDLESS = ["run_id", "imported", "into", "member", "to", "kind", "task", "other", "status", "type", "urgency"];
const WORDLESS_CHANGES = ["status", "type", "urgency", "kind", "due", "tier", "holder", "failures", "start_at"];

/** Erases the copies that the rest of the store has made of the signals' words. */
export async function eraseTraces(context: Context, signals: Forgotten[], affected: Affected): Promise<void> {
  const { sql } = context;
  const tasks = [...affected.erased, ...affected.changed, ...affected.merged];
  await eraseFromJournal(context, tasks, affected.linked);
  await eraseFromPlans(context, tasks, signals);
  await eraseFromReports(
    context,
    signals.map(({ id }) => id),
    tasks,
  );
  await sql`delete from deeds where task_id = any(${tasks})`;
  await eraseModelWork(context, tasks, signals);
  const alike = await sql<{ task_id: number }[]>`
    delete from similars where task_id = any(${tasks})
      or exists (select from json_array_elements(items) item where (item ->> 'id')::int = any(${tasks}))
    returning task_id`;
  await markStale(context, [...affected.erased, ...alike.map(({ task_id }) => task_id)]);
  // Another signal's reason for joining may name or quote the forgotten one.
  await sql`
    update candidates set data = jsonb_set(data::jsonb, '{joined}', '"its reason was forgotten"', false)::json
    where task_id = any(${affected.changed})`;
  const keys = [...tasks, ...affected.linked].map(taskKey);
  await sql`
    update idempotency_keys set answer = ${ERASED_ANSWER} where exists (
      select from regexp_matches(answer, '"(MU-\\d+)"', 'g') named where named[1] = any(${keys}))`;
}

async function eraseModelWork(context: Context, tasks: number[], signals: Forgotten[]): Promise<void> {
  const { sql } = context;
  const quotesThem = sql`task_ids && ${tasks}::int[] or signal_ids && ${signals.map(({ id }) => id)}::bigint[]`;
  await sql`delete from decisions where ${quotesThem}`;
  await sql`delete from opinions where agent = 'audit' and subject = any(${tasks.map(String)})`;
  // A cache, and nothing in it says which signals a reply was about.
  await sql`delete from model_replies`;
}

/** The events stay, with who did what and when. */
async function eraseFromJournal({ sql, actor }: Context, tasks: number[], linked: number[]): Promise<void> {
  await sql`
    update events set data = (
      select json_object_agg(key, value) from (
        select key, value from json_each(data) where key = any(${WORDLESS})
        union all select 'changes', coalesce(json_object_agg(key, value), '{}') from json_each(data -> 'changes')
          where key = any(${WORDLESS_CHANGES})
        union all select 'forgotten', 'true') kept)
    where task_id = any(${tasks}) or (task_id = any(${linked}) and owner = ${actor})`;
  await sql`
    update events set data = jsonb_set(data::jsonb, '{tasks}', jsonb_path_query_array(
      data::jsonb, '$.tasks[*] ? (!(@.task_id == $keys[*]))', jsonb_build_object('keys', ${tasks.map(taskKey)}::text[])))::json
    where type = ${MORNING_PLAN}`;
}

async function eraseFromPlans({ sql }: Context, tasks: number[], signals: Forgotten[]): Promise<void> {
  const keys = new Set<string | null>(tasks.map(taskKey));
  const meetings = new Set(signals.filter(({ kind }) => kind === "event").map(({ title }) => title));
  const rows = await sql<{ member: string; date: string; plan: Plan }[]>`select * from plans`;
  const erased = rows.flatMap(({ plan, ...row }) => {
    const slots = plan.slots.filter(
      ({ type, task_id, title }) => !keys.has(task_id) && !(type === "meeting" && meetings.has(title)),
    );
    const isNoted = [...plan.overflow, ...plan.at_risk, ...plan.pushed].some(({ task_id }) => keys.has(task_id));
    if (slots.length === plan.slots.length && !isNoted) return [];
    return { ...row, plan: { ...plan, slots, overflow: [], at_risk: [], pushed: [], recommendations: [] } };
  });
  await upsertRows(sql, "plans", ["member", "date"], erased);
}
