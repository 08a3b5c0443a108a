import { type JournalEvent, runKey, taskKey } from "@muster/schema";
import type { EventRow } from "@muster/schema/tables/journal";
import { visible } from "../privacy.ts";
import { insertRows } from "../store/bulk.ts";
import { type Context, despiteCollisions } from "../store/context.ts";
import type { Fragment, Sql } from "../store/database.ts";
import { locking } from "../store/locks.ts";

export interface Happening {
  type: string;
  task_id?: number;
  /** The member to whom it is private. */
  owner?: string | null;
  data?: Record<string, unknown>;
}

/** Journals what the context's transaction did. */
export async function record({ sql, now, actor, via, run }: Context, happenings: Happening[]): Promise<void> {
  const origin = run && { run_id: runKey(run.id), ...(run.imported && { imported: true }) };
  const rows = happenings.map(({ type, task_id = null, owner = null, data }) => ({
    type,
    at: now,
    actor,
    interface: via,
    task_id,
    owner,
    data: { ...data, ...origin },
  }));
  await insertRows(sql, "events", rows);
}

function lastPosition(sql: Sql): Fragment {
  return sql`(select coalesce(max(position), 0) from events where position is not null)`;
}

/** Numbers the committed events, and gives the answer to `query`, before which nobody else can number any. */
async function afterNumbering<Row extends object>(sql: Sql, query: Fragment): Promise<Row> {
  const [, , [row]] = await despiteCollisions(() =>
    sql.batch([
      locking(sql, "journal"),
      sql`
        update events set position = ${lastPosition(sql)} + waiting.place
        from (select ctid, row_number() over (order by id) as place from events where position is null) waiting
        where events.ctid = waiting.ctid and events.position is null`,
      sql<[Row]>`${query}`,
    ]),
  );
  return row;
}

/** Gives committed events their positions, and returns the last. Whoever reads by position calls this first. */
export async function numberEvents({ sql }: Context): Promise<number> {
  const head = sql`select ${lastPosition(sql)} as head`;
  const [state] = await sql<[{ head: number; waiting: boolean }]>`
    ${head}, exists (select from events where position is null) as waiting`;
  return (state.waiting ? await afterNumbering<{ head: number }>(sql, head) : state).head;
}

/** The last position, and the tasks that the journal tells of after `position`: with none given, all tasks. */
export function tasksChangedAfter({ sql }: Context, position?: number): Promise<{ head: number; ids: number[] }> {
  // "Is true" keeps Postgres from reading the events of every task in their index's order.
  const changed =
    position === undefined
      ? sql`select id from tasks`
      : sql`select distinct task_id from events where position > ${position} and (task_id is not null) is true`;
  return afterNumbering(sql, sql`select ${lastPosition(sql)} as head, array(${changed} order by 1) as ids`);
}

/** Whether a type is among patterns such as `task.done`, `task.*` and `*`. */
export function ofTypes(sql: Sql, type: Fragment, patterns: Fragment): Fragment {
  return sql`array['*', split_part(${type}, '.', 1) || '.*', ${type}] && ${patterns}`;
}

export interface EventQuery {
  after: number;
  limit: number;
  task?: number;
  types?: string[];
  /** Of more than `limit` events, the last ones. */
  latest?: boolean;
}

/** The events after a position that the context's actor may see, and the position from which to read on. */
export async function readEvents(
  context: Context,
  { after, limit, task, types, latest }: EventQuery,
): Promise<{ events: JournalEvent[]; reached: number }> {
  const { sql } = context;
  const head = await numberEvents(context);
  const rows = await sql<(EventRow & { position: number })[]>`
    select position, type, at, actor, interface, task_id, data from events
    where position > ${after} and position <= ${head} and ${visible(context, "events")}
      ${task ? sql`and task_id = ${task}` : sql``}
      ${types ? sql`and ${ofTypes(sql, sql`type`, sql`${types}::text[]`)}` : sql``}
    order by position ${latest ? sql`desc` : sql``} limit ${limit}`;
  const events = rows.map((row) => ({ ...row, task_id: row.task_id ? taskKey(row.task_id) : null }));
  if (latest) return { events: events.reverse(), reached: head };
  return { events, reached: events[limit - 1]?.position ?? head };
}
