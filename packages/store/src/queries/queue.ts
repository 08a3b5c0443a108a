import type { Audit, Candidate, FactorScore, Instant, MadeBy, Similar, Status, Task, TaskLink } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import { type Need, needs } from "@muster/schema/operations/queue";
import type { TallyField, TaskOrder } from "@muster/schema/question";
import { tasks } from "@muster/schema/tables";
import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import { anyOf, columnsOf, db, ifGiven, selectFrom } from "../builder.ts";
import type { Ids, Int, Maybe, Text, Texts, Time } from "../params.ts";
import { one, row, rows, shapedRows, value, viewer } from "../statement.ts";
import { type Condition, holds } from "../task-conditions.ts";
import { byRank, keptApart, openPrerequisites } from "../task-sql.ts";

const SOURCES_LISTED = 20;
const SOURCES_SHOWN = 200;
/** A weaker match is worth a line on the task, but not a question. */
const WORTH_ASKING = 0.3;

/** The tier, score, opening time and id of the last task on the page before. */
export type RankCursor = [number, number, Instant, number];
type After = Maybe<RankCursor>;

const ORDERS: Record<TaskOrder, SQL> = {
  rank: byRank,
  last: sql`tier desc, score, opened_at desc`,
  oldest: sql`opened_at, id`,
  newest: sql`opened_at desc, id desc`,
  due: sql`due, ${byRank}`,
  closed: sql`closed_at desc nulls last, id`,
  smallest: sql`estimate_minutes, ${byRank}`,
};

const fromLead = (field: string): SQL => sql`(select ${sql.raw(field)} from signals where signals.id = lead_signal)`;

const TALLIES: Record<TallyField, SQL> = {
  assignee: sql`coalesce(holder, assignee)`,
  status: sql`status`,
  urgency: sql`urgency`,
  type: sql`type`,
  label: sql`unnest(case when labels = '{}' then array[null] else labels end)`,
  source: fromLead("source"),
  author: fromLead("fields ->> 'author'"),
};

interface Listing {
  condition: Condition;
  order?: TaskOrder;
  /** Only with the order of rank. */
  after?: RankCursor;
  limit: number;
}

const OPEN: Condition = { flag: "open" };

function isAfter(cursor: After): SQL {
  const part = (place: number): SQL => sql`(${cursor}::json ->> ${place})`;
  const last = sql`${part(0)}::smallint, -${part(1)}::float8, ${part(2)}::timestamptz, ${part(3)}::int`;
  return ifGiven(cursor, "json", sql`(${byRank}) > (${last})`);
}

/** A condition on `tasks`: its time has come, and the viewer has the skills for it. */
export function canStart(now: Time): SQL {
  return sql`(start_at is null or start_at <= ${now})
    and (skills = '{}' or skills <@ array(select lower(unnest(members.skills)) from members where name = ${viewer}))`;
}

/** Selects the ids of the viewer's best ready tasks, best first. Each offer is one short walk along an index. */
export function bestReady(offers: Texts, now: Time, limit: SQL | number, after?: After): SQL {
  return sql`
    select id from unnest(${offers}::text[]) offer, lateral (
      select id, tier, score, opened_at from tasks where offered_to = offer and ${and(canStart(now), after && isAfter(after))}
      order by ${byRank} limit ${limit}) tasks
    order by ${byRank} limit ${limit}`;
}

const withSources = (limit: number) => ({
  ...omit(columnsOf(tasks), ["description", "subjects", "details", "ousted", "claim_token"]),
  blocked_by: openPrerequisites,
  candidates: sql<Candidate[]>`
    to_json(array(select data from candidates where task_id = tasks.id order by signal_id limit ${limit}))`,
});

const summary = {
  ...withSources(SOURCES_LISTED),
  reasons: sql<string[]>`coalesce((select reasons from scores where task_id = tasks.id), '[]')`,
};

function page(limit: Int, ...conditions: SQL[]) {
  return db
    .select(summary)
    .from(tasks)
    .where(and(...conditions))
    .orderBy(byRank)
    .limit(limit);
}

const details = {
  description: sql<string>`coalesce(description, (select body from signals where id = lead_signal), '')`,
  usesGoals: sql<boolean>`exists (select from task_goals)`,
  audit: sql<Audit | null>`(select audit from audits where task_id = tasks.id)`,
  scoring: sql<{ reasons: string[]; factors: FactorScore[]; scored_by: MadeBy } | null>`(
    select json_build_object('reasons', reasons, 'factors', factors, 'scored_by', scored_by)
    from scores where task_id = tasks.id)`,
  // Of each merge, the merged task's words, and the survivor's if a better source took their place. A shared task may
  // have been private when it was merged, so the owner that is kept in `parts` counts too.
  merged: sql<{ id: number; title: string; description: string }[]>`to_json(array(
    select json_build_object('id', was.id, 'title', coalesce(nullif(was.title, ''), signals.title),
      'description', coalesce(was.overrides ->> 'description', was.description, signals.body))
    from merges, unnest(array[parts -> 'survivor', parts -> 'task']) as party,
      json_to_record(nullif(party::text, 'null')::json)
        as was (id int, owner text, title text, description text, overrides json, lead_signal bigint)
      join signals on signals.id = was.lead_signal
    where survivor = tasks.id and parts ->> 'task' is not null and (was.owner is null or was.owner = ${viewer})
      and (was.id = merges.id or (was.lead_signal <> tasks.lead_signal and was.overrides ->> 'description' is null))
    order by was.id, merges.id limit ${SOURCES_LISTED}))`,
  similar: sql<(Similar & { title: string })[]>`to_json(array(
    select item::jsonb || jsonb_build_object('title', alike.title)
    from similars, json_array_elements(items) with ordinality as listed (item, place)
    join tasks alike on alike.id = (item ->> 'id')::int
    where task_id = tasks.id and not ${keptApart(sql`alike.id`)} order by place))`,
  links: sql<(TaskLink & { title: string; status: Status })[]>`to_json(array(
    select json_build_object('task', task, 'other', other, 'kind', links.kind, 'title', linked.title, 'status', linked.status)
    from links join tasks linked on linked.id = task + other - tasks.id
    where task = tasks.id or other = tasks.id order by linked.id, links.kind, task limit ${SOURCES_SHOWN}))`,
  comments: sql<Task["comments"]>`to_json(array(
    select json_build_object('author', author, 'text', text, 'at', at) from comments where task_id = tasks.id order by id))`,
};

/** Selects the open tasks that `tasks` is likely a duplicate of, unless a link, a parent or a signal says how they differ. */
const duplicates = sql`
  select alike.id, alike.title, item ->> 'reason' as reason
  from similars, json_array_elements(items) item, lateral (
    select id, title, closed_at, parent, lead_signal, type from tasks where id = (item ->> 'id')::int offset 0) alike
  where task_id = tasks.id and (item ->> 'likely')::boolean and (item ->> 'score')::float8 >= ${WORTH_ASKING}
    and alike.closed_at is null and (tasks.type = 'review') = (alike.type = 'review')
    and tasks.lead_signal <> alike.lead_signal and (tasks.parent = alike.parent) is not true
    and not exists (
      select from links where (task = tasks.id and other = alike.id) or (task = alike.id and other = tasks.id))`;

/** The conditions of two partial indexes, word for word. */
const isInDoubt = sql`id in (
  select id from tasks where closed_at is null and (status = 'triage' or probably_done or failures > 0)
  union all select task_id from similars where items::text like '%"likely":true%')`;

const inbox = rows((need: Maybe<Need>, now: Time, failures: Int, after: After, limit: Int) => {
  const has: Record<Need, SQL> = {
    escalated: sql`failures >= ${failures}`,
    probably_done: sql`probably_done`,
    triage: sql`status = 'triage'`,
    duplicate: sql`exists (${duplicates})`,
  };
  const met = needs.map((each) => sql`case when ${has[each]} then ${each} end`);
  // An escalated task is parked too, and must be seen all the same.
  const isAwake = sql`(start_at is null or start_at <= ${now} or ${has.escalated})`;
  const isAskedFor = or(...needs.map((each) => and(ifGiven(need, "text", sql`${need} = ${each}`), has[each])));
  return db
    .select({
      ...summary,
      needs: sql<Need[]>`array_remove(array[${sql.join(met, sql`, `)}], null)`,
      duplicates: sql<{ id: number; title: string; reason: string }[]>`
          to_json(array(select listed from (${duplicates}) listed))`,
      quote: sql<string>`coalesce((
          select data ->> 'quote' from candidates where task_id = tasks.id and signal_id = lead_signal limit 1), '')`,
    })
    .from(tasks)
    .where(and(isInDoubt, isNull(tasks.closed_at), isAwake, isAskedFor, isAfter(after)))
    .orderBy(byRank)
    .limit(limit);
});

type DigestList = "done" | "dismissed" | "ready" | "held";
type DigestLine = Omit<Output<"task_digest">[DigestList][number], "id"> & { id: number };

const digest = one((since: Time, offers: Texts, now: Time, limit: Int) => {
  const lines = (condition: SQL, order: SQL): SQL => sql`to_json(array(
    select line from (
      select id, title, status, urgency, assignee from tasks where ${condition} order by ${order} limit ${limit}) line))`;
  const count = (condition: SQL): SQL => sql`(select count(*) from tasks where ${condition})`;
  const closed = (status: Status): SQL => sql`closed_at >= ${since} and status = ${status}`;
  return sql<Record<DigestList, DigestLine[]> & Pick<Output<"task_digest">, "counts">>`
    select json_build_object('created', ${count(sql`created_at >= ${since}`)}, 'done', ${count(closed("done"))},
        'dismissed', ${count(closed("dismissed"))}) as counts,
      ${lines(closed("done"), sql`closed_at desc`)} as done,
      ${lines(closed("dismissed"), sql`closed_at desc`)} as dismissed,
      ${lines(sql`id = any(array(${bestReady(offers, now, limit)}))`, byRank)} as ready,
      ${lines(sql`status = 'in_progress' and holder = ${viewer}`, sql`claimed_at`)} as held`;
});

export const member = {
  list: shapedRows({ condition: OPEN, limit: 1 } as Listing, ({ condition, order = "rank", after, limit }, bind) =>
    db
      .select(summary)
      .from(tasks)
      .where(and(holds(condition, bind), after && isAfter(bind<RankCursor | undefined>(after))))
      .orderBy(ORDERS[order])
      .limit(bind(limit)),
  ),
  /** The commonest list, whose plan can be cached. */
  listOpen: rows((limit: Int) =>
    page(
      limit,
      holds(OPEN, (value) => value as never),
    ),
  ),
  /** The largest group first. With no field, all tasks are one group. */
  tally: shapedRows(
    { condition: OPEN, by: "label" } as { condition: Condition; by?: TallyField },
    ({ condition, by }, bind) => sql<{ name: string | null; count: number; urgent: number }>`
    select name, count(*) as count, count(*) filter (where urgency in ('high', 'critical')) as urgent
    from (select ${by ? TALLIES[by] : sql`null::text`} as name, urgency from tasks where ${holds(condition, bind)}) named
    group by name order by count desc, name`,
  ),
  ready: rows((offers: Texts, now: Time, after: After, limit: Int) =>
    page(limit, sql`id = any(array(${bestReady(offers, now, limit, after)}))`),
  ),
  inbox,
  digest,
  /** In the order given. */
  summaries: rows((ids: Ids) =>
    db.select(summary).from(tasks).where(anyOf(tasks.id, ids)).orderBy(sql`array_position(${ids}, id)`),
  ),
  titles: rows((ids: Ids) => selectFrom(tasks, "id", "title").where(anyOf(tasks.id, ids))),
  show: row((id: Int) =>
    db
      .select({ ...withSources(SOURCES_SHOWN), ...details })
      .from(tasks)
      .where(eq(tasks.id, id)),
  ),
  mergesInto: rows(
    (id: Int) => sql<{ id: number; merged_into: number; title: string | null; reason: string }>`
    select id, merged_into, parts -> 'task' ->> 'title' as title, parts ->> 'reason' as reason from merges
    where survivor = ${id} and parts is not null order by id`,
  ),
  /** From 1. */
  rankOf: value(
    (id: Int) => sql<{ count: number }>`
    select count(*) from tasks where (${byRank}) <= (select ${byRank} from tasks where id = ${id})`,
  ),
  /** An open task that the viewer added with these words. */
  ownTask: row(
    (text: Text) => sql<{ id: number }>`
    select tasks.id from tasks join signals on signals.id = lead_signal
    where closed_at is null and created_by = ${viewer} and body = ${text} limit 1`,
  ),
};

export const system = {};
