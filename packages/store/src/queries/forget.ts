import { type Result, SHARED_COPIES } from "@muster/schema";
import {
  captures,
  decisions,
  deliveries,
  links,
  merges,
  modelReplies,
  opinions,
  plans,
  rejects,
  type SignalRow,
  signalKeys,
  signals,
  taskGoals,
  undoLog,
} from "@muster/schema/tables";
import { and, eq, gt, or, sql } from "drizzle-orm";
import { anyOf, db, ifGiven, recordset, selectFrom, updateBy } from "../builder.ts";
import type { Flag, Ids, Int, Maybe, Param, Text, Texts } from "../params.ts";
import { column, command, row, rows, viewer } from "../statement.ts";
import { countsForTask } from "../task-sql.ts";
import { isKnownAs } from "./signals.ts";

const REJECTS_AT_ONCE = 50;

const mayErase = (isAdmin: Flag) => sql`(${isAdmin} or added_by = ${viewer})`;

export const member = {
  signalsNamed: rows((source: Maybe<string>, id: Maybe<string>) =>
    selectFrom(signals, "id", "source", "source_id", "added_by")
      .where(and(ifGiven(source, "text", eq(signals.source, source)), ifGiven(id, "text", isKnownAs(id))))
      .orderBy(signals.id),
  ),
  rejectsAfter: rows((id: Int, isAdmin: Flag) =>
    selectFrom(rejects, "id", "file", "source", "raw")
      .where(and(gt(rejects.id, id), mayErase(isAdmin)))
      .orderBy(rejects.id)
      .limit(REJECTS_AT_ONCE),
  ),
  deleteRejects: command((ids: Ids) => db.delete(rejects).where(anyOf(rejects.id, ids))),
  deleteCaptures: command(
    (names: Param<Pick<SignalRow, "source" | "source_id">[]>) => sql`
    delete from captures where (source, source_id) in (select source, source_id from ${recordset(captures, names)})`,
  ),
  /** Erases the names of files, and the quotes from them, that runs have kept about these members' input from a source. */
  eraseFromRuns: command((source: Maybe<string>, members: Texts, erasedAnswer: Text) => [
    // A file that gave no signal has no source by which its warnings could be named.
    sql`
      delete from tallies where (owner is null or owner = any(${members})) and ${source} = any(sources)
        or (owner = ${viewer} and sources = '{}')`,
    sql`update tallies set warnings = '[]' where agent = 'ingest' and sources is null and warnings::text <> '[]'`,
    // Nothing says which signal an error was about.
    sql`
      update runs set error = 'Its cause was erased with a signal. A retry shows whether it still fails.'
      where status = 'failed' and mode <> 'research' and failed_agent is not null`,
    // The answer to a retry or a cancel, if the run had warnings or rejects.
    sql`update idempotency_keys set answer = ${erasedAnswer} where answer ~ '^\\{"id":"R-.*"(warnings|rejects)":\\[[^]]'`,
  ]),
};

/** Of an event's data, what cannot hold a source's words. */
const WORDLESS = ["run_id", "imported", "into", "member", "to", "kind", "task", "other", "status", "type", "urgency"];
const WORDLESS_CHANGES = ["status", "type", "urgency", "kind", "due", "tier", "holder", "failures", "start_at"];

const drawsOn = (signals: Ids, tasks: Ids) => sql`(signal_ids && ${signals}::bigint[] or task_ids && ${tasks}::int[])`;

export const system = {
  deliverySizes: rows(
    (isAdmin: Flag) => sql<{ id: number; records: number; size: number }>`
    select id, 1 as records, octet_length(bytes) as size from deliveries where ${mayErase(isAdmin)} order by id`,
  ),
  deliveries: rows((ids: Ids) => selectFrom(deliveries).where(anyOf(deliveries.id, ids))),
  lockDelivery: row((id: Int) => selectFrom(deliveries).where(eq(deliveries.id, id)).for("update")),
  updateDeliveries: updateBy(deliveries, "id"),
  deleteDelivery: command((id: Int) => db.delete(deliveries).where(eq(deliveries.id, id))),

  /** These signals, and the copies that sharing made of them. */
  lockWithCopies: rows((ids: Ids) =>
    selectFrom(signals, "id", "source", "source_id", "owner", "kind", "title", "added_by")
      .where(sql`id = any(${ids}::bigint[] || array(
        select id from signals where source = ${SHARED_COPIES} and (fields -> 'capture' ->> 'copy_of')::bigint = any(${ids})))`)
      .orderBy(signals.id)
      .for("update"),
  ),
  deleteSignals: command((ids: Ids) => [
    db.delete(signalKeys).where(anyOf(signalKeys.signal_id, ids)),
    db.delete(signals).where(anyOf(signals.id, ids)),
  ]),
  /** Gives the tasks that held them, and whether they had a say in each. */
  deleteCandidates: rows(
    (signals: Ids) => sql<{ id: number; shaped: boolean }>`
    with gone as (delete from candidates where signal_id = any(${signals}) returning task_id, owner)
    select id, bool_or(${countsForTask("gone")}) as shaped from gone join tasks on id = task_id group by id order by id`,
  ),
  emptyTasks: column(
    (ids: Ids) => sql<{ id: number }>`
    select id from tasks where id = any(${ids}) and not exists (
      select from candidates where task_id = tasks.id and data ->> 'role' <> 'remark' and ${countsForTask("candidates")})`,
  ),
  requestsIn: rows(
    (tasks: Ids) => sql<{ task_id: number; id: number; owner: string }>`
    select distinct task_id, signal_id as id, owner from candidates where task_id = any(${tasks}) and data ->> 'role' <> 'remark'`,
  ),
  linksOf: rows((tasks: Ids) => selectFrom(links).where(or(anyOf(links.task, tasks), anyOf(links.other, tasks)))),
  /** What no foreign key takes along with a deleted task. */
  releaseFrom: command((tasks: Ids) => [
    db.delete(taskGoals).where(anyOf(taskGoals.task_id, tasks)),
    sql`
      update candidates set task_id = null, data = (data::jsonb - 'joined' || '{"dropped": "Its task was erased."}')::json
      where task_id = any(${tasks})`,
  ]),
  mergesInto: rows((tasks: Ids) => selectFrom(merges, "id", "parts").where(anyOf(merges.survivor, tasks))),
  updateMerges: updateBy(merges, "id"),
  plans: rows(() => selectFrom(plans)),

  /** The events stay, with who did what and when. Of `linked` tasks, only the member's own are touched. */
  eraseFromJournal: command((tasks: Ids, linked: Ids, keys: Texts, planEvent: Text) => [
    sql`
      update events set data = (
        select json_object_agg(key, value) from (
          select key, value from json_each(data) where key in ${WORDLESS}
          union all select 'changes', coalesce(json_object_agg(key, value), '{}') from json_each(data -> 'changes')
            where key in ${WORDLESS_CHANGES}
          union all select 'forgotten', 'true') kept)
      where task_id = any(${tasks}) or (task_id = any(${linked}) and owner = ${viewer})`,
    sql`
      update events set data = jsonb_set(data::jsonb, '{tasks}', jsonb_path_query_array(
        data::jsonb, '$.tasks[*] ? (!(@.task_id == $keys[*]))', jsonb_build_object('keys', ${keys}::text[])))::json
      where type = ${planEvent}`,
  ]),
  /** Gives the tasks to which they were attached. */
  eraseReports: rows(
    (signals: Ids, tasks: Ids, result: Param<Result>) => sql<{ id: number }>`
    with erased as (
      update reports set inquiry = null, result = ${result}::json, signal_ids = '{}', task_ids = '{}',
        question = case when task_id = any(${tasks}) then '' else question end
      where ${drawsOn(signals, tasks)} or task_id = any(${tasks})
      returning comment_id)
    update comments set text = ${result}::json ->> 'answer' where id in (select comment_id from erased) returning task_id as id`,
  ),
  /** Gives the tasks that lose their list. */
  deleteSimilars: column(
    (tasks: Ids) => sql<{ task_id: number }>`
    delete from similars where task_id = any(${tasks})
      or exists (select from json_array_elements(items) item where (item ->> 'id')::int = any(${tasks}))
    returning task_id`,
  ),
  eraseQuotes: command((signals: Ids, tasks: Ids, changed: Ids, keys: Texts, erasedAnswer: Text) => [
    db.delete(undoLog).where(anyOf(undoLog.task_id, tasks)),
    db.delete(decisions).where(drawsOn(signals, tasks)),
    db.delete(opinions).where(and(eq(opinions.agent, "audit"), sql`subject = any(${tasks}::int[]::text[])`)),
    // A cache, and nothing in it says which signals a reply was about.
    db.delete(modelReplies),
    // Another signal's reason for joining may name or quote the forgotten one.
    sql`
      update candidates set data = jsonb_set(data::jsonb, '{joined}', '"its reason was forgotten"', false)::json
      where task_id = any(${changed})`,
    sql`
      update idempotency_keys set answer = ${erasedAnswer} where exists (
        select from regexp_matches(answer, '"(MU-\\d+)"', 'g') named where named[1] = any(${keys}))`,
  ]),
};
