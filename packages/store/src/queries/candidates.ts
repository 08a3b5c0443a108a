import type { Candidate } from "@muster/schema";
import type { MergedParts, TaskRow } from "@muster/schema/tables";
import { candidates, extractions, mutes, runs, signalKeys, signals, tasks, team } from "@muster/schema/tables";
import { and, desc, eq, gt, isNotNull, isNull, lt, lte, not, or, type SQL, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, ifGiven, insertInto, recordset, selectFrom, upsertInto } from "../builder.ts";
import type { Ids, Int, Maybe, Param, Text, Texts, Time } from "../params.ts";
import { column, command, exists, rows, value } from "../statement.ts";

const RECENT_TASKS = 500;
/** Of a signal that is named or answered. A reply to a day's transcript must not load tens of thousands of tasks. */
const CANDIDATES_OF_A_SIGNAL = 1000;

/**
 * The rows of `candidates` that stand for all of a task's: every one that is no repeat, and of each set of repeats the
 * one that began first and the two that were heard last. However many there are, it reads only those, and none that
 * belongs to a signal in `except`.
 */
export function withoutRepeats(task: SQL, except: SQL = sql`'{}'`): SQL {
  const repeats = sql`
    select * from candidates where task_id = ${task} and likeness = sets.likeness and signal_id <> all(${except}::bigint[])`;
  const firstSet = sql`select min(likeness) as likeness from candidates where task_id = ${task}`;
  return sql`(
    with recursive sets as (
      ${firstSet} union all select (${firstSet} and likeness > sets.likeness) from sets where likeness is not null)
    select * from candidates where task_id = ${task} and likeness is null
    union all select ends.* from sets, lateral (
      select distinct on (signal_id, slot) * from (
        (${repeats} order by data ->> 'started', signal_id limit 1)
        union all (${repeats} order by data ->> 'at' desc, signal_id desc limit 2)) both_ends) ends
    where sets.likeness is not null)`;
}

export const selectData = (...conditions: (SQL | undefined)[]) =>
  selectFrom(candidates, "data").where(and(...conditions));
const isLoose = isNull(candidates.task_id);
const withKeys = (keys: SQL) => sql<number[]>`array(select signal_id from signal_keys where key = any(${keys}))`;

export const member = {
  taskOfSharedSignal: value((source: Text, id: Text) =>
    db
      .select({ id: sql<number | null>`max(${candidates.task_id})` })
      .from(candidates)
      .innerJoin(signals, eq(signals.id, candidates.signal_id))
      .where(and(eq(signals.source, source), eq(signals.source_id, id), isNull(signals.owner))),
  ),
  /** The last to have joined comes first. `merged` is the task that it came with, if that can be unmerged. */
  signalsOfTask: rows(
    (task: Int) =>
      sql<{ id: number; owner: string | null; source: string; source_id: string; merged: number | null }>`
    select signal_id as id, owner, data ->> 'source' as source, data ->> 'source_id' as source_id,
      (select min(id) from merges, json_array_elements(parts -> 'candidates') moved
        where survivor = ${task} and merged_into = survivor and (moved ->> 'signal_id')::bigint = signal_id) as merged
    from candidates where task_id = ${task}
    order by data ->> 'joined' is null, data ->> 'started' desc, id desc`,
  ),
};

type Placed = { task_id: number; data: Candidate };
/** Its candidates are JSON. */
type BoardRow = Pick<TaskRow, "id" | "status" | "owner" | "overrides" | "closed_at" | "touched_at"> & {
  candidates: string | null;
  has_repeats: boolean;
  apart: number[];
};

/** What a fusion reads: where its signals' candidates are, or only those in its slots, and where its keys lead. */
function board(inSlots: boolean) {
  const sought = (signals: SQL, slots: SQL, keys: SQL): SQL => sql`(
    select task_id, likeness, data from candidates
    where signal_id = any(${signals}::bigint[]) ${inSlots ? sql`and slot = any(${slots})` : sql``}
    union all select found.* from (select distinct unnest(${withKeys(keys)}) as signal) keyed, lateral (
      select task_id, likeness, data from candidates where signal_id = signal limit ${CANDIDATES_OF_A_SIGNAL}) found
    where signal <> all(${signals}::bigint[])) sought`;
  return {
    tasks: rows(
      (signals: Ids, slots: Texts, keys: Texts, more: Ids) => sql<BoardRow>`
      select id, status, owner, overrides, closed_at, touched_at,
        (select json_agg(data)::text from ${withoutRepeats(sql`tasks.id`, signals)} held) as candidates,
        (select true from candidates where task_id = tasks.id and likeness is not null limit 1) is true as has_repeats,
        array(select other from links where task = tasks.id and kind = 'apart') as apart
      from tasks where id = any(array(select task_id from ${sought(signals, slots, keys)} union select unnest(${more}::int[])))
      order by id`,
    ),
    repeats: rows(
      (signals: Ids, slots: Texts, keys: Texts) => sql<Placed>`
      select task_id, data from ${sought(signals, slots, keys)} where likeness is not null`,
    ),
  };
}

/** So many of a task's candidates are compared with new work. */
const STATING_COMPARED = 12;

const statingIn = (taskIds: SQL) => sql<{ data: Candidate }>`
  select data from (${taskIds}) recent, lateral (
    select data from candidates where task_id = recent.id and likeness is null and data ->> 'role' <> 'remark'
    limit ${STATING_COMPARED}) stating`;

const [whole, part] = [board(false), board(true)];

export const system = {
  save: upsertInto(candidates, "signal_id", "slot"),
  addKeys: insertInto(signalKeys, { ifAbsent: true }),
  removeKeys: command(
    (keys: Param<(typeof signalKeys.$inferSelect)[]>) => sql`
    delete from signal_keys where ctid = any(array(
      select (select ctid from signal_keys where (key, signal_id) = (gone.key, gone.signal_id))
      from ${recordset(signalKeys, keys)} gone))`,
  ),
  tasksOfSignals: column((ids: Ids) =>
    db
      .selectDistinct({ id: sql<number>`${candidates.task_id}` })
      .from(candidates)
      .where(and(anyOf(candidates.signal_id, ids), isNotNull(candidates.task_id)))
      .orderBy(candidates.task_id),
  ),

  boardTasks: whole.tasks,
  boardRepeats: whole.repeats,
  boardTasksInSlots: part.tasks,
  boardRepeatsInSlots: part.repeats,
  looseRemarks: column((keys: Texts) =>
    selectData(isLoose, anyOf(candidates.signal_id, withKeys(keys)), sql`${candidates.data} ->> 'role' = 'remark'`),
  ),
  /**
   * With `terms`, a task of one candidate must have `share` of as many of them as it has subjects, up to `most`. The
   * inner limit keeps a flood from one tracker from being searched through for the few tasks that are not its own.
   */
  recentTasks: column(
    (
      from: Time,
      to: Time,
      skipTracker: Param<string | null | undefined>,
      subjects: Param<number[] | null | undefined>,
      terms: Maybe<number[]>,
      most: Maybe<number>,
      share: Int,
    ) => {
      const mayFit = sql`details is null or ${share}::float8 * least(cardinality(subjects), ${most})
        <= (select count(*) from (select unnest(subjects || details) as term) terms where term = any(${terms}::smallint[]))`;
      return sql<{ id: number }>`
      select id from (
        select id, tracker, subjects, details from tasks where heard_at between ${from} and ${to}
        order by heard_at desc limit ${RECENT_TASKS * 4}) latest
      where (tracker <> ${skipTracker}) is not false and (subjects && ${subjects}::smallint[]) is not false
        and ${ifGiven(terms, "smallint[]", mayFit)}
      limit ${RECENT_TASKS}`;
    },
  ),
  /** What states the work of the latest tasks from talk. */
  ofRecentTalk: column((since: Time, most: Int) =>
    statingIn(sql`select id from tasks where hidden and heard_at >= ${since} order by heard_at desc limit ${most}`),
  ),
  /** The same for the other tasks, of those that are open or recent. */
  ofRecentItems: column((since: Time, most: Int) =>
    statingIn(sql`
      select id from (select * from tasks order by heard_at desc limit ${RECENT_TASKS * 4}) latest
      where not hidden and (closed_at is null or heard_at >= ${since}) limit ${most}`),
  ),
  dismissedHiddenTasks: column((since: Time) =>
    selectFrom(tasks, "id")
      .where(and(gt(tasks.closed_at, since), eq(tasks.status, "dismissed"), tasks.hidden))
      .orderBy(desc(tasks.closed_at))
      .limit(RECENT_TASKS),
  ),

  /** The latest signals whose candidates have not been stemmed again. */
  signalsToRestem: column((limit: Int) =>
    selectFrom(signals, "id")
      .where(lt(signals.id, sql`(select restem_below from team)`))
      .orderBy(desc(signals.id))
      .limit(limit),
  ),
  setRestemBelow: command((id: Int) => db.update(team).set({ restem_below: id })),
  ofSignals: rows((ids: Ids) => selectFrom(candidates).where(anyOf(candidates.signal_id, ids))),
  anyAwaitsFusion: exists((ids: Ids) =>
    db
      .select({ id: runs.id })
      .from(extractions)
      .innerJoin(runs, eq(runs.id, extractions.run_id))
      .where(and(anyOf(extractions.signal_id, ids), isNull(runs.finished_at)))
      .limit(1),
  ),

  activeMutes: rows((now: Time) => selectFrom(mutes).where(gt(mutes.until, now))),
  endedMutes: column((now: Time) => selectFrom(mutes, "key").where(lte(mutes.until, now))),
  deleteMutesIfEnded: command((keys: Texts, now: Time) =>
    db.delete(mutes).where(and(anyOf(mutes.key, keys), lte(mutes.until, now))),
  ),
  droppedFor: column((reason: Text) =>
    selectData(isLoose, not(candidates.hidden), sql`${candidates.data} ->> 'dropped' = ${reason}`).orderBy(
      candidates.signal_id,
    ),
  ),

  moveAll: rows((from: Int, into: Int) =>
    db
      .update(candidates)
      .set({ task_id: into })
      .where(eq(candidates.task_id, from))
      .returning(columnsOf(candidates, "signal_id", "slot", "owner")),
  ),
  moveSignal: command((signal: Int, from: Int, into: Int) =>
    db
      .update(candidates)
      .set({ task_id: into, data: sql`(${candidates.data}::jsonb - 'joined')::json` })
      .where(and(eq(candidates.task_id, from), eq(candidates.signal_id, signal))),
  ),
  /** An ended episode has its time added to its slot. */
  moveSlots: command(
    (slots: Param<MergedParts["candidates"]>, from: Int, into: Int) => sql`
    update candidates set task_id = ${into} from ${recordset(candidates, slots)} own
    where candidates.task_id = ${from} and candidates.signal_id = own.signal_id
      and (candidates.slot = own.slot or starts_with(candidates.slot, own.slot || '@'))`,
  ),
  anyCountsFor: exists((task: Int, owner: Param<string | null>) =>
    selectData(eq(candidates.task_id, task), or(isNull(candidates.owner), eq(candidates.owner, owner))).limit(1),
  ),
};
