import { branchAgents, type ModelCall, type Run, type RunStatus, type StageName } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import { runs, type StageRow, stages, stale, type TallyRow, tallies } from "@muster/schema/tables";
import { and, desc, eq, ne, type SQL, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, insertInto, recordset, selectFrom } from "../builder.ts";
import type { Flag, Ids, Int, Maybe, Param, Time } from "../params.ts";
import { column, command, exists, row, rows, value, viewer } from "../statement.ts";
import { locking } from "./locks.ts";

type Agent = Param<StageName>;

export const isUnfinished = sql`status in ('queued', 'running')`;
const withId = (id: Int) => eq(runs.id, id);
const isTriage = ne(runs.mode, "research");
const isUnderReview = sql<boolean>`exists (select from reviews where run_id = runs.id)`;
export const marks = sql<StageRow[]>`to_json(array(select stages from stages where run_id = runs.id))`;

/** The tasks that a run must audit, score and plan. */
export function staleIn(run: SQL): SQL<number[]> {
  return sql`array(select distinct unnest(task_ids) from stale where run_id = ${run} order by 1)`;
}

/** Gives the run the stale tasks that have none. */
export function collectingEdits(run: SQL): SQL {
  return sql`
    update stale set run_id = ${run}
    where ${run}::int is not null and ctid = any(array(select ctid from stale where run_id is null for update skip locked))`;
}

/** Holds for the rows of `signals` whose run has not placed all that they hold. */
const isUntriaged = sql`(exists (select from extractions where run_id = signals.run_id and signal_id = signals.id)
  or not exists (select from stages where run_id = signals.run_id and agent = 'extract' and chunk = signals.chunk and done))`;

/** Holds for the runs with input that is, or once read may be, private to another than the viewer. */
const holdsOthersInput = sql<boolean>`(
  exists (select from deliveries where run_id = runs.id and not shared and added_by <> ${viewer})
  or exists (select from signals where run_id = runs.id and owner <> ${viewer}))`;
const WITHHELD = "Its cause may quote what is private to another member, so only the worker's log has it.";

const shown = (condition: SQL) =>
  db
    .select({
      ...columnsOf(runs, "id", "status", "chunks", "requested_by", "created_at", "finished_at"),
      mode: sql<Run["mode"]>`mode`,
      failed_agent: sql<Run["failed_agent"]>`failed_agent`,
      reviewing: isUnderReview,
      marks,
      calls: sql<Pick<ModelCall, "agent" | "cause" | "tokens">[]>`to_json(array(
        select json_build_object('agent', agent, 'cause', cause, 'tokens', sum(tokens)) from model_calls
        where run = 'R-' || runs.id and outcome <> 'too_long' group by agent, cause order by min(id)))`,
      tallies: sql<TallyRow[]>`to_json(array(select tallies from tallies where run_id = runs.id))`,
      rejects: sql<Run["rejects"]>`to_json(array(
        select json_build_object('id', id, 'file', file, 'line', line, 'cause', cause) from rejects
        where run_id = runs.id order by file, line limit 100))`,
    })
    .from(runs)
    .where(and(isTriage, condition));

/** Bounds the cost of a series, whatever the size of the store. */
const RUNS_CHARTED = 20_000;

export const member = {
  insert: insertInto(runs, { returning: ["id"] }),
  setSize: command((id: Int, chunks: Int, bulk: Flag) => db.update(runs).set({ chunks, bulk }).where(withId(id))),
  collectEdits: command((id: Int) => collectingEdits(id)),
  staleTasks: value((id: Int) => sql<{ ids: number[] }>`select ${staleIn(id)}`),
  insertTallies: insertInto(tallies),

  show: rows((id: Int) => shown(withId(id))),
  listBefore: rows((id: Int, limit: Int) => shown(sql`id < ${id}::bigint`).orderBy(desc(runs.id)).limit(limit)),
  status: row((id: Int) => db.select({ status: runs.status, reviewing: isUnderReview }).from(runs).where(withId(id))),
  lock: row((id: Int) => selectFrom(runs).where(sql`id = ${id} and ${isTriage}`).for("no key update")),
  retry: command((id: Int) => [
    db.update(stages).set({ interruptions: 0 }).where(eq(stages.run_id, id)),
    sql`update runs set status = 'running', failed_agent = null, error = null, finished_at = null, enqueued_at = null,
      lost_trees = 0 where id = ${id}`,
  ]),
  /** Those that start one stage again and again, and have not yet used up their attempts. */
  restarting: column(
    () => sql<{ id: number }>`
    select id from runs where ${isUnfinished} and ${isTriage} and (lost_trees > 0
      or exists (select from stages where run_id = runs.id and not done and interruptions > 2)) order by id limit 3`,
  ),
  series: rows((since: Time, now: Time, seconds: Int) => {
    const [start, step] = [sql`${since}::timestamptz`, sql`make_interval(secs => ${seconds}::float8)`];
    return sql<Output<"run_series">["items"][number]>`
      with recent as (
        select * from (select id, status, created_at, finished_at from runs order by id desc limit ${RUNS_CHARTED}) latest
        where finished_at is null or finished_at >= ${start}),
      steps as (
        select moment, sum(change) over (order by moment, change desc) as depth, change from (
          select greatest(created_at, ${start}) as moment, 1 as change from recent
          union all select finished_at, -1 from recent where finished_at is not null) changes),
      waiting as (select date_bin(${step}, moment, ${start}) as at, max(depth) as peak, sum(change) as net from steps group by 1),
      finished as (
        select date_bin(${step}, finished_at, ${start}) as at,
          sum((select sum((counts ->> 'signals')::int) from tallies where run_id = recent.id)) as signals,
          percentile_disc(0.95) within group (order by extract(epoch from finished_at - created_at) * 1000) as p95_ms
        from recent where status = 'completed' group by 1)
      select at, coalesce(signals, 0)::int as signals, round(p95_ms)::float8 as p95_ms,
        greatest(peak, sum(net) over (order by at rows between unbounded preceding and 1 preceding), 0)::int as depth
      from generate_series(${start}, ${now}::timestamptz, ${step}) at left join waiting using (at) left join finished using (at)
      order by at`;
  }),
};

export const system = {
  /** What the viewer may know of runs, though it comes from rows that they may not read. */
  outsideView: rows((ids: Ids) =>
    db
      .select({
        id: runs.id,
        holdsOthersInput,
        // An error may quote whatever its stage had read, and once the branches meet that is more than the run's own input.
        error: sql<string | null>`case when error is not null and failed_agent is not null and (${holdsOthersInput}
          or (failed_agent not in ${branchAgents} and exists (select from signals where owner <> ${viewer})))
          then ${WITHHELD} else error end`,
        left: sql<Run["left"]>`case when status = 'cancelled' then json_build_object(
          'signals', (select count(*) from signals where run_id = runs.id and ${isUntriaged}),
          'deliveries', (select count(*) from deliveries where run_id = runs.id)) end`,
      })
      .from(runs)
      .where(anyOf(runs.id, ids)),
  ),

  findIfStageOpen: row((id: Int, agent: Agent, chunk: Int) => {
    const done = sql`select from stages where run_id = ${id} and agent = ${agent} and chunk = ${chunk} and done`;
    const fields = { ...columnsOf(runs), stale: staleIn(id) };
    return db.select(fields).from(runs).where(sql`id = ${id} and not exists (${done})`);
  }),
  /** Makes a cancel wait for this transaction, and then counts the run unless one came before it. */
  holdUnlessCancelled: command((id: Int) => [
    locking("run", sql`${id}::int::text`, "_shared"),
    sql`select from runs where id = ${id} and status <> 'cancelled'`,
  ]),
  /** A twin that gets here later waits for this transaction. The tallies are stored even if the stage was done. */
  markStageIfOpen: command(
    (id: Int, agent: Agent, chunk: Int, done: Flag, attempts: Int, ms: Int, given: Param<TallyRow[]>) => sql`
    with tallied as (insert into tallies select * from ${recordset(tallies, given)}),
      running as (
        update runs set status = 'running', lost_trees = 0
        where id = ${id} and ${done} and (status = 'queued' or (status = 'running' and lost_trees > 0)))
    insert into stages (run_id, agent, chunk, done, attempts, ms) values (${id}, ${agent}, ${chunk}, ${done}, ${attempts}, ${ms})
    on conflict (run_id, agent, chunk) do update
      set done = excluded.done, attempts = stages.attempts + excluded.attempts, ms = excluded.ms where not stages.done`,
  ),
  countInterruptionIfOpen: row(
    (id: Int, agent: Agent, chunk: Int) => sql<{ interruptions: number }>`
    insert into stages (run_id, agent, chunk, done, attempts, ms, interruptions) values (${id}, ${agent}, ${chunk}, false, 0, 0, 1)
    on conflict (run_id, agent, chunk) do update set interruptions = stages.interruptions + 1 where not stages.done
    returning interruptions`,
  ),
  /** A failed run has not ended for good. */
  endIfOpen: row((id: Int, status: Param<RunStatus>, at: Time, agent: Maybe<StageName>, error: Maybe<string>) =>
    db
      .update(runs)
      .set({ status, finished_at: at, failed_agent: agent, error })
      .where(and(withId(id), sql`status not in ('completed', 'cancelled')`))
      .returning(columnsOf(runs, "mode", "requested_by")),
  ),

  clearStale: command((id: Int) => db.delete(stale).where(eq(stale.run_id, id))),
  moveStale: command((from: Int, to: Int) => db.update(stale).set({ run_id: to }).where(eq(stale.run_id, from))),
  /** Leaves the edits that a run had collected to the next. */
  releaseEdits: command((id: Int, movable: Flag) =>
    db.update(stale).set({ run_id: null, movable }).where(sql`run_id = ${id} and movable`),
  ),

  broughtEvents: exists((id: Int) => sql`select from signals where run_id = ${id} and kind = 'event' limit 1`),
  lockSignals: command(
    (id: Int) => sql`select from signals where run_id = ${id} order by source, source_id for update`,
  ),
  /** Its events, and the untriaged signals that have replaced an earlier version or that another run counts on. */
  signalsThatCannotWait: column(
    (id: Int) => sql<{ id: number }>`
    select id from signals where run_id = ${id} and (kind = 'event' or ((revision > 1 or sent_twice) and ${isUntriaged}))`,
  ),
  longProse: column(
    (id: Int, chunk: Int, bytes: Int) => sql<{ id: number }>`
    select id from signals where run_id = ${id} and chunk = ${chunk} and octet_length(body) >= ${bytes}
      and kind in ('meeting', 'note', 'email', 'message') and fields -> 'capture' is null`,
  ),
  moveSignals: command(
    (from: Int, to: Int, ids: Ids) => sql`
    with moved as (update signals set run_id = ${to} where id = any(${ids}::bigint[]))
    delete from extractions where run_id = ${from} and signal_id = any(${ids}::bigint[])`,
  ),
  /**
   * A signal that a branch finds already known may not have reached its task. If its run has stopped, the branch takes it
   * over, and otherwise that run must see it through. The caller has locked the signals.
   */
  takeOverUntriaged: command(
    (id: Int, chunk: Int, known: Ids) => sql`
    with untriaged as (
      select signals.id, run_id, status from signals join runs on runs.id = run_id
      where signals.id = any(${known}::bigint[]) and run_id <> ${id} and status <> 'completed' and ${isUntriaged}),
    stopped as (select id, run_id, status from untriaged where status in ('cancelled', 'failed')),
    awaited as (
      update signals set sent_twice = true where id = any(array(select id from untriaged where ${isUnfinished})) and not sent_twice),
    outdated as (delete from extractions using stopped where extractions.run_id = stopped.run_id and signal_id = stopped.id)
    update signals set run_id = ${id}, chunk = ${chunk}, sent_twice = sent_twice or status = 'failed'
    from stopped where signals.id = stopped.id`,
  ),

  /** Those whose jobs should have reached Redis by now. */
  enqueued: rows(() =>
    selectFrom(runs).where(sql`${isUnfinished} and enqueued_at < now() - interval '3 seconds'`).orderBy(runs.id),
  ),
  requeueIfUnchanged: command(
    (id: Int, generation: Int, lost: Int) => sql`
    update runs set enqueued_at = null, lost_trees = lost_trees + ${lost}
    where id = ${id} and generation = ${generation} and enqueued_at is not null and finished_at is null`,
  ),
};
