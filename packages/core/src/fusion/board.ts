import { type Board, type BoardTask, DISMISSAL_STANDS, wanted } from "@muster/agents/fuse/board";
import { STRONG_MATCH } from "@muster/agents/fuse/resemblance";
import { after, type Candidate } from "@muster/schema";
import { uniq, uniqBy } from "es-toolkit";
import { LRUCache } from "lru-cache";
import type { Fragment } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { withoutRepeats } from "./repeats.ts";

const RECENT_TASKS = 500;
/** Of a signal that is named or answered. A reply to a day's transcript must not load tens of thousands of tasks. */
const CANDIDATES_OF_A_SIGNAL = 1000;

type StoredTask = Omit<BoardTask, "candidates"> & { candidates: string | null; has_repeats: boolean };

/** One fusion after another loads the same recent tasks, and Fuse remembers what it has unpacked of a candidate. */
const parsed = new LRUCache<string, Candidate[]>({
  maxSize: 2 ** 23,
  sizeCalculation: (_, json) => json.length,
  memoMethod: (json) => JSON.parse(json),
});

/** The tasks that these candidates could join, and no others. The caller holds the fusion lock. */
export async function loadBoard(context: Context, candidates: Candidate[], isPart: boolean): Promise<Board> {
  const { sql, now } = context;
  const want = wanted(candidates);
  const signals = uniq(candidates.map(({ signal }) => signal));
  const keyed = sql`array(select signal_id from signal_keys where key = any(${want.keys}))`;
  const slots = isPart ? sql`slot = any(${candidates.map(({ slot }) => slot)})` : sql`true`;
  const sought = sql`(
    select task_id, likeness, data from candidates where signal_id = any(${signals}::bigint[]) and ${slots}
    union all select found.* from (select distinct unnest(${keyed}) as signal) keyed, lateral (
      select task_id, likeness, data from candidates where signal_id = signal limit ${CANDIDATES_OF_A_SIGNAL}) found
    where signal <> all(${signals}::bigint[])) sought`;
  const [tasks, loose, redirects, mutes, [team]] = await Promise.all([
    sql<StoredTask[]>`
      select id, status, owner, overrides, closed_at,
        (select json_agg(data)::text from ${withoutRepeats(sql, sql`tasks.id`, signals)} held) as candidates,
        (select true from candidates where task_id = tasks.id and likeness is not null limit 1) is true as has_repeats,
        array(select other from links where task = tasks.id and kind = 'apart') as apart
      from tasks where id = any(array(
        select task_id from ${sought}
        union select unnest(${want.tasks}::int[])
        union select survivor from merges where id = any(${want.tasks})
        ${recentTasks(context, want.recent)} ${want.dismissed ? dismissedTasks(context) : sql``}))
      order by id`,
    sql<{ data: Candidate }[]>`
      select data from candidates where signal_id = any(${keyed}) and task_id is null and data ->> 'role' = 'remark'`,
    sql<{ id: number; survivor: number }[]>`select id, survivor from merges where id = any(${want.tasks})`,
    sql<Board["mutes"]>`select key, until from mutes where until > ${now}`,
    sql<[{ next_id: number }]>`select last_task_id + 1 as next_id from team`,
  ]);
  // The repeats that are sought by themselves, beside those that stand for the others.
  const repeats = tasks.some(({ has_repeats }) => has_repeats)
    ? await sql<{ task_id: number; data: Candidate }[]>`select task_id, data from ${sought} where likeness is not null`
    : [];
  const repeatsOf = Map.groupBy(repeats, ({ task_id }) => task_id);
  const candidatesOf = ({ id, candidates: json }: StoredTask): Candidate[] => {
    const [standing, sought] = [parsed.memo(json ?? "[]"), repeatsOf.get(id)?.map(({ data }) => data)];
    return sought ? uniqBy([...standing, ...sought], ({ signal, slot }) => `${signal} ${slot}`) : standing;
  };
  return {
    tasks: tasks.map((task) => ({ ...task, candidates: candidatesOf(task) })),
    loose: loose.map(({ data }) => data),
    redirects: new Map(redirects.map(({ id, survivor }) => [id, survivor])),
    mutes,
    next_id: team.next_id,
  };
}

function recentTasks({ sql }: Context, recent: ReturnType<typeof wanted>["recent"]): Fragment {
  if (!recent) return sql``;
  const { lone } = recent;
  const mayFit = lone
    ? sql`details is null or ${STRONG_MATCH}::float8 * least(cardinality(subjects), ${lone.subject})
        <= (select count(*) from (select unnest(subjects || details) as term) terms where term = any(${lone.terms}::smallint[]))`
    : sql`true`;
  // The inner limit keeps a flood from one tracker from being searched through for the few tasks that are not its own.
  return sql`union (
    select id from (
      select id, tracker, subjects, details from tasks where heard_at between ${recent.from} and ${recent.to}
      order by heard_at desc limit ${RECENT_TASKS * 4}) latest
    where (tracker <> ${recent.skip_tracker}) is not false and (subjects && ${recent.subjects}::smallint[]) is not false
      and (${mayFit})
    limit ${RECENT_TASKS})`;
}

function dismissedTasks({ sql, now }: Context): Fragment {
  return sql`union (
    select id from tasks where closed_at > ${after(now, -DISMISSAL_STANDS)} and status = 'dismissed' and hidden
    order by closed_at desc limit ${RECENT_TASKS})`;
}
