import type { Instant } from "@muster/schema";
import { calendars, type SignalRow, signals } from "@muster/schema/tables";
import { channelOfTalk, isTalk, isUnthreaded, threadOfTalk } from "@muster/schema/tables/talk";
import { and, desc, eq, gte, isNull, type SQL, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, insertInto, recordset, selectFrom, updateBy } from "../builder.ts";
import type { Ids, Int, Param, Text, Texts, Time } from "../params.ts";
import { command, rows, value } from "../statement.ts";

/** The columns that make up a `Signal`. */
export const signalColumns = columnsOf(
  signals,
  "source",
  "source_id",
  "kind",
  "title",
  "body",
  "at",
  "state",
  "fields",
);

/** Whether a signal has this id, or has come under it as a later name. */
export function isKnownAs(name: SQL): SQL {
  return sql`(${signals.source_id} = ${name} or ${signals.names} @> array[${name}::text])`;
}

export const member = {};

type Name = Pick<SignalRow, "source" | "source_id">;
type Stored = Pick<
  SignalRow,
  keyof typeof signalColumns | "id" | "owner" | "hash" | "history" | "started" | "revision" | "brought_by"
>;

/** Rows of one title that are read, so that a common title costs no more than another. */
const ROWS_OF_A_TITLE = 10;

const extractable = (condition: SQL | undefined) =>
  db
    .select({
      ...signalColumns,
      ...columnsOf(signals, "id", "owner", "started", "revision", "received_at"),
    })
    .from(signals)
    .where(condition);

const sharedAmong = (ids: SQL) =>
  db
    .select({ ...signalColumns, added_by: signals.added_by })
    .from(signals)
    .where(and(sql`id = any(array(${ids}))`, isNull(signals.owner)))
    .orderBy(signals.id);

const isEventAmong = (digests: SQL, addedBy: SQL) => sql`
  kind = 'event' and source = 'calendar' and (owner is null or owner = ${addedBy}) and md5(source_id) = any(${digests})`;

/** Messages that follow each other in a thread or a channel. `place` is its source and its name there. */
export interface Stretch {
  place: string;
  owner: string | null;
  first: Instant;
  last: Instant;
  /** How many of them are known. */
  length: number;
}

/** A rare neighbour that is longer is not read again with each reply. */
const LONGEST_NEIGHBOUR = 100_000;

/** The ids of each stretch's messages, and of so many before and after it. */
function around(stretches: SQL, most: SQL, isIn: SQL): SQL {
  const ids = sql`select id from signals
    where ${isIn} and owner is not distinct from stretch.owner and octet_length(body) <= ${LONGEST_NEIGHBOUR}`;
  return sql`select id
    from json_to_recordset(${stretches}::json) stretch (place text, owner text, first timestamptz, last timestamptz, length int),
    lateral ((${ids} and at < first order by at desc limit ${most})
      union all (${ids} and at >= first order by at limit length + ${most}::int)) found`;
}

const isAnyTalk = sql`(kind = 'meeting' or ${isTalk})`;
const isUnanswered = sql`not exists (
  select from signals reply where ${isTalk} and ${threadOfTalk} = md5(signals.source || ' ' || signals.source_id)
    and reply.id <> signals.id and reply.owner is not distinct from signals.owner offset 0)`;
const isInThread = sql`${isTalk} and ${threadOfTalk} = md5(place)`;
const isInChannel = sql`${isUnthreaded} and ${channelOfTalk} = md5(place) and ${isUnanswered}
  and at between first - interval '12 hours' and last + interval '12 hours'`;

export const system = {
  clock: value(() => sql<{ micros: number }>`select (extract(epoch from clock_timestamp()) * 1e6)::bigint as micros`),
  neighbours: rows((threads: Param<Stretch[]>, channels: Param<Stretch[]>, most: Int, known: Ids) =>
    extractable(sql`id = any(array(
      ${around(threads, most, isInThread)} union ${around(channels, most, isInChannel)}
      except select unnest(${known}::bigint[])))`),
  ),
  /** The talk that these runs brought. */
  talkOfRuns: rows((runs: Ids) => extractable(and(anyOf(signals.run_id, runs), isAnyTalk))),
  recentTalk: rows((since: Time, most: Int) =>
    extractable(and(gte(signals.at, since), isAnyTalk))
      .orderBy(desc(signals.id))
      .limit(most),
  ),
  openings: rows((ids: Ids) =>
    db
      .select({ id: signals.id, body: sql<string>`left(${signals.body}, 500)` })
      .from(signals)
      .where(anyOf(signals.id, ids)),
  ),
  insertIfAbsent: insertInto(signals, { ifAbsent: true, returning: ["id", "source", "source_id", "owner"] }),
  update: updateBy(signals, "id"),
  withIds: rows((ids: Ids) => extractable(anyOf(signals.id, ids))),
  inChunk: rows((run: Int, chunk: Int) => extractable(and(eq(signals.run_id, run), eq(signals.chunk, chunk)))),
  /** A body may be large, and is needed only where one view of an item fills the gaps of another. */
  lockStored: rows(
    (wanted: Param<(Name & Pick<SignalRow, "owner" | "history">)[]>) => sql<Stored>`
    select stored.* from ${recordset(signals, wanted)} wanted, lateral (
      select id, source, source_id, owner, kind, title, at, state, fields, hash, history, started, revision, brought_by,
        case when coalesce(history, wanted.history) is null then '' else body end as body
      from signals
      where source = wanted.source and source_id = wanted.source_id and owner is not distinct from wanted.owner
      for no key update) stored`,
  ),
  sharedNamed: rows(
    (wanted: Param<Name[]>) => sql<{ source: string; id: string; at: Instant }>`
    select stored.* from ${recordset(signals, wanted)} wanted, lateral (
      select source, source_id as id, at from signals
      where source = wanted.source and source_id = wanted.source_id and owner is null limit 1) stored`,
  ),
  /** Each key is looked up by itself, since a plan that was made for a small table is kept when it has grown. */
  byNameOrStableId: rows((sources: Texts, names: Texts, stableIds: Texts) =>
    selectFrom(signals, "id", "source", "source_id", "owner", "title", "at", "stable", "names", "fields")
      .where(sql`id = any(array(
        select unnest(array(select id from signals where source = wanted_source and source_id = name))
        from unnest(${sources}::text[]) wanted_source, unnest(${names}::text[]) name
        union all select id from signals where names is not null and names && ${names}::text[]
        union all select unnest(array(select id from signals where stable is not null and stable ->> 'id' = stable_id))
        from unnest(${stableIds}::text[]) stable_id))`)
      .orderBy(signals.id),
  ),
  /** The JSON records with no stable id that were made at one of these moments, given to the second. */
  lockUnidentified: rows(
    (sources: Texts, moments: Texts) => sql<{ id: number; source_id: string; raw: Uint8Array }>`
    select stored.* from unnest(${sources}::text[]) wanted_source, unnest(${moments}::text[]) moment, lateral (
      select id, source_id, raw from signals
      where stable is null and raw is not null and kind in ('issue', 'pull_request', 'alert')
        and source = wanted_source and coalesce(left(fields ->> 'created', 19), '') = moment
        and substring(raw for 1) = '{' and (kind <> 'alert' or state = 'open')
      for no key update) stored`,
  ),

  csvRowsTitled: rows((titles: Texts) =>
    sharedAmong(sql`
      select id from unnest(${titles}::text[]) wanted (title), lateral (
        select id from signals where source = 'csv' and md5(title) = md5(wanted.title)
        order by id desc limit ${ROWS_OF_A_TITLE}) alike`),
  ),
  csvRowsNamed: rows((ids: Texts) =>
    sharedAmong(sql`select id from signals where source = 'csv' and source_id = any(${ids})`),
  ),
  // "0" is the character after "/".
  notesOf: rows((dates: Texts, titles: Texts) =>
    sharedAmong(sql`
      select id from unnest(${dates}::text[]) date, signals
      where source = 'notes' and source_id > date || '/' and source_id < date || '0'
        and left(split_part(source_id, '/', 3), 16) = any(${titles})`),
  ),

  calendarsNamed: rows((name: Text, addedBy: Param<string | null>) =>
    selectFrom(calendars).where(and(eq(calendars.name, name), sql`added_by is not distinct from ${addedBy}`)),
  ),
  addCalendar: insertInto(calendars),
  updateCalendar: updateBy(calendars, "id"),
  relistEvents: command(
    (digests: Texts, addedBy: Param<string | null>) => sql`
    update signals set unlisted = false where unlisted and ${isEventAmong(digests, addedBy)}`,
  ),
  /** Of those that start within the span, unless another calendar than this one has them. */
  unlistEvents: command(
    (digests: Texts, addedBy: Param<string | null>, calendar: Int, from: Text, to: Text) => sql`
    update signals set unlisted = true
    where ${isEventAmong(digests, addedBy)} and fields ->> 'start' >= ${from} and fields ->> 'start' < ${to}
      and not exists (
        select from calendars where id <> ${calendar} and md5(source_id) = any(events) and (owner is null or added_by = owner))`,
  ),
};
