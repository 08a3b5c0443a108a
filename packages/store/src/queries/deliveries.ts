import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { type DeliveryRow, deliveries, type RunRow, rejects, signals } from "@muster/schema/tables";
import { and, desc, eq, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, insertInto, recordset, selectFrom } from "../builder.ts";
import type { Ids, Int, Param, Texts, Time } from "../params.ts";
import { command, exists, one, row, rows } from "../statement.ts";
import { collectingEdits, isUnfinished } from "./runs.ts";

export const RECORDS_IN_A_CHUNK = 250;
export const BYTES_IN_A_CHUNK = 4 * 2 ** 20;
/** A delivery counts as at least this large, so that one sum bounds a branch in both bytes and number. */
const LEAST_SIZE = Math.ceil(BYTES_IN_A_CHUNK / RECORDS_IN_A_CHUNK);
/**
 * Those of four full runs. Past that, only alerts and edits get a run, and the rest wait in Postgres, where they are in
 * no alert's way. Runs are not what is counted, or the small ones of edits and alerts could keep the rest waiting.
 */
const BRANCHES_AT_ONCE = 16;
/** Enough to keep a few cores busy. The rest wait in Postgres, where they are in no urgent run's way. */
const IMPORTS_AT_ONCE = 4;

/** A cancelled run keeps its deliveries for a retry, but nobody waits for them. */
export const waitingDeliveries = sql`deliveries where not exists (select from runs where runs.id = run_id and status = 'cancelled')`;

export type NewDelivery = Omit<DeliveryRow, "id" | "alerting">;
export type EnqueuedRun = Pick<RunRow, "id" | "generation" | "mode" | "chunks" | "bulk">;

// With the run first, Postgres sees that its index has them in order.
const runless = sql`
  from deliveries where run_id is null and alerting >= (select crowded from gathered) order by run_id, alerting desc, id`;
const edits = sql`select from stale where run_id is null`;
const newRun = sql`(select id from run)`;

export const member = {
  /** The bytes travel apart, in the rows' order, since JSON would carry them less directly. */
  insert: command(
    (given: Param<Omit<NewDelivery, "bytes">[]>, bytes: Param<Uint8Array[]>) => sql`
    insert into deliveries (run_id, chunk, name, line, hints, added_by, brought_by, shared, received_at, bytes)
    select run_id, chunk, name, line, hints, added_by, brought_by, shared, received_at, unnest
    from rows from (${recordset(deliveries, given)}, unnest(${bytes}::bytea[]))`,
  ),

  insertRejects: insertInto(rejects),
  findReject: row((id: Int) => selectFrom(rejects).where(eq(rejects.id, id))),
  /** With only the start of their bytes. */
  rejectsBefore: rows((id: Int, limit: Int) => {
    const raw = sql<Uint8Array>`substring(raw for 2000)`;
    const fields = { ...columnsOf(rejects, "id", "run_id", "file", "line", "cause"), raw };
    return db.select(fields).from(rejects).where(sql`id < ${id}::bigint`).orderBy(desc(rejects.id)).limit(limit);
  }),
  removeReject: command((id: Int) => db.delete(rejects).where(eq(rejects.id, id))),
};

export const system = {
  /**
   * Makes a run of the deliveries and stale tasks that have none, alerts first. A lone one starts at once. Those that
   * arrive while a run is young are `deferred`, to share the next. Beside another, a run counts as young for longer.
   * It marks that run as enqueued, with all others whose turn has come, and the caller must give each a job tree.
   */
  gather: one(
    (now: Time) => sql<{ deferred: boolean; crowded: boolean; runs: EnqueuedRun[] }>`
    with gathered as (
      select coalesce(sum(chunks), 0) >= ${BRANCHES_AT_ONCE} as crowded, (max(coalesce(enqueued_at, now()))
        > now() - case when count(*) > 1 then interval '1 second' else interval '0.1 seconds' end) is true as young
      from runs where mode = 'gathered' and not bulk and ${isUnfinished}),
    taken as (
      select id, greatest(octet_length(bytes), ${LEAST_SIZE}) as size ${runless}
      limit (select case when young then 0 else ${SIGNALS_IN_A_RUN} end from gathered) for update skip locked),
    branches as (
      select min(id) as first from (select id, sum(size) over (order by id) - size as before from taken) sized
      group by before / ${LEAST_SIZE * RECORDS_IN_A_CHUNK}),
    run as (
      insert into runs (mode, bulk, chunks, created_at, generation, enqueued_at)
      select 'gathered', false, (select count(*) from branches), ${now}, 1, now() from gathered
      where not young and (exists (select from taken) or exists (${edits} for update skip locked))
      returning id, generation, mode, chunks, bulk),
    collected as (${collectingEdits(newRun)}),
    dealt as (
      update deliveries set run_id = ${newRun}, chunk = width_bucket(id, array(select first from branches order by 1)) - 1
      where id = any(array(select id from taken))),
    others as (
      update runs set generation = generation + 1, enqueued_at = now()
      where enqueued_at is null and ${isUnfinished}
        and (not bulk or id in (select id from runs where bulk and ${isUnfinished} order by id limit ${IMPORTS_AT_ONCE}))
      returning id, generation, mode, chunks, bulk)
    select crowded, young and (exists (${edits}) or (select id ${runless} limit 1) is not null) as deferred,
      to_json(array(select enqueued from (table run union all table others) enqueued order by id)) as runs
    from gathered`,
  ),
  /** `version` is Postgres's own, and changes with every write. */
  ofBranch: rows((run: Int, chunk: Int) =>
    db
      .select({ ...columnsOf(deliveries), version: sql<string>`xmin::text` })
      .from(deliveries)
      .where(and(eq(deliveries.run_id, run), eq(deliveries.chunk, chunk)))
      .orderBy(desc(deliveries.alerting), deliveries.id),
  ),
  removeIfUnchanged: command((ids: Ids, versions: Texts) =>
    db.delete(deliveries).where(and(anyOf(deliveries.id, ids), sql`xmin::text = any(${versions})`)),
  ),
  // The span of ids takes two index lookups, and spares the count nearly always.
  isBacklogFull: exists(
    (mostDeliveries: Int, mostRuns: Int) => sql`
    select where ((select max(id) - min(id) + 1 from deliveries) >= ${mostDeliveries}
        and exists (select from ${waitingDeliveries} offset ${mostDeliveries} - 1))
      or exists (select from runs where ${isUnfinished} offset ${mostRuns} - 1)`,
  ),
  /** With no hash, a signal will not pass for a duplicate when it is sent again or replayed. */
  markRejectedIfNotYet: row((signal: Int) =>
    db.update(signals).set({ hash: "" }).where(sql`id = ${signal} and hash <> ''`).returning(),
  ),
};
