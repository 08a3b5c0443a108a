import { type Candidate, RESEARCHER } from "@muster/schema";
import { type MergedParts, signals, stale, tasks, team } from "@muster/schema/tables";
import { and, eq, isNull, lt, lte, type SQL, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, insertInto, selectFrom, updateBy } from "../builder.ts";
import type { Flag, Ids, Int, Maybe, Param, Time } from "../params.ts";
import { column, command, one, row, rows, value } from "../statement.ts";
import { countsForTask, openPrerequisites, prerequisitesOf, survivorOf } from "../task-sql.ts";
import { withoutRepeats } from "./candidates.ts";

/** In order of id, against deadlocks. It does not hold up the checks of foreign keys, as `for update` would. */
const locked = (ids: SQL<number[]>) =>
  selectFrom(tasks, "id").where(anyOf(tasks.id, ids)).orderBy(tasks.id).for("no key update");

export const withBlockers = (condition: SQL) =>
  db
    .select({ ...columnsOf(tasks), blocked_by: openPrerequisites })
    .from(tasks)
    .where(condition);

export const member = {
  /** The task with this id, or the one that it was merged into. */
  find: row((id: Int) => withBlockers(eq(tasks.id, survivorOf(id)))),
  lock: command((ids: Ids) => locked(ids)),
  subtasksOf: column((id: Int) => selectFrom(tasks, "id").where(eq(tasks.parent, id))),
  leadSignal: one((signal: Int) =>
    db
      .select({ body: signals.body, author: sql<string | null>`${signals.fields} ->> 'author'` })
      .from(signals)
      .where(eq(signals.id, signal)),
  ),
};

/** The open tasks that wait for the task, and that all who see it may see. */
const openDependents = sql<number[]>`array(
  select task from links where other = tasks.id and links.kind = 'depends'
    and (select closed_at is null and ${countsForTask("waiting")} from tasks waiting where waiting.id = task)
  order by task)`;

const documentColumns = columnsOf(
  tasks,
  ...(["id", "version", "owner", "score", "title", "description", "status", "kind", "type"] as const),
  ...(["urgency", "assignee", "due", "estimate_minutes", "labels", "hidden", "confidence", "tier"] as const),
  ...(["waiting_on", "probably_done", "notice", "opened_at", "heard_at", "changes_at"] as const),
);

/** What a task is derived from, beside its own fields. */
export interface TaskInputs {
  candidates: Candidate[];
  merged_by_hand: MergedParts["candidates"];
  blocked: boolean;
  comments: string[];
}

/** Every write of a task's row. Only `tasks/update.ts` in core calls these. */
const writes = {
  insert: insertInto(tasks),
  update: updateBy(tasks, "id"),
  delete: rows((ids: Ids) =>
    db.delete(tasks).where(anyOf(tasks.id, ids)).returning({ task_id: tasks.id, owner: tasks.owner }),
  ),
  /** A subtask that is the survivor, or lies above it, moves up instead, so that no task is its own ancestor. */
  moveSubtasks: column(
    (from: Int, into: Int) => sql<{ id: number }>`
    with recursive above (id) as (select ${into}::int union select parent from tasks join above using (id) where parent <> ${from})
    update tasks set parent = case when id in (select id from above) then (select parent from tasks where id = ${from}) else ${into} end
    where parent = ${from} returning id`,
  ),
  extendLeaseIfHeld: command((id: Int, token: Param<string | null>, end: Time) =>
    db
      .update(tasks)
      .set({ lease_until: end })
      .where(
        and(eq(tasks.id, id), sql`${tasks.claim_token} is not distinct from ${token}`, lt(tasks.lease_until, end)),
      ),
  ),
};

export const system = {
  ...writes,

  /** Locks the counter, so the ids from this one on are the transaction's to take. */
  lockNextId: value(() =>
    db
      .select({ id: sql<number>`${team.last_task_id} + 1` })
      .from(team)
      .for("no key update"),
  ),
  /** Gives the last of them. */
  takeIds: value((count: Int) =>
    db
      .update(team)
      .set({ last_task_id: sql`${team.last_task_id} + ${count}` })
      .returning({ id: team.last_task_id }),
  ),

  lockRows: rows((ids: Ids) => selectFrom(tasks).where(anyOf(tasks.id, ids)).orderBy(tasks.id).for("no key update")),
  lockWithPrerequisites: column((ids: Ids) =>
    locked(sql`array(
      with recursive affected (id) as (
        select unnest(${ids}::int[])
        union select unnest(${prerequisitesOf(sql`affected.id`)}) from affected)
      select id from affected)`),
  ),
  markStale: command((run_id: Maybe<number>, task_ids: Ids, movable: Flag) =>
    db.insert(stale).values({ run_id, task_ids, movable }),
  ),

  openIds: rows(() => selectFrom(tasks, "id").where(isNull(tasks.closed_at)).orderBy(tasks.id)),
  changedByClock: rows((now: Time, limit: Int) =>
    selectFrom(tasks, "id").where(lte(tasks.changes_at, now)).limit(limit),
  ),
  inputs: rows(
    (ids: Ids) => sql<TaskInputs & { id: number }>`
    select id, candidates, cardinality(${openPrerequisites}) > 0 as blocked,
      to_json(array(
        select json_array_elements(parts -> 'candidates') from merges
        where survivor = tasks.id and parts ->> 'by_hand' = 'true')) as merged_by_hand,
      array(
        select text from comments
        where task_id = tasks.id and owner is not distinct from (select owner from tasks own where own.id = task_id)
        order by id) as comments
    from (
      select id, json_agg(data) as candidates from unnest(${ids}::int[]) id, lateral ${withoutRepeats(sql`id`)} held
      group by id) tasks`,
  ),
  withDependencies: rows((ids: Ids) =>
    db
      .select({ ...documentColumns, blocked_by: openPrerequisites, blocks: openDependents })
      .from(tasks)
      .where(anyOf(tasks.id, ids))
      .orderBy(tasks.id),
  ),
  /**
   * The start of each task's first sources, and its comments, which have no candidate. Cutting counts characters, which
   * takes long, and most bodies are short. Muster's own comments have no author, and a report quotes other tasks.
   */
  texts: rows(
    (ids: Ids, sources: Int, characters: Int) =>
      sql<{ id: number; body: string } & ({ candidate: Candidate } | { candidate: null })>`
    select id, said.* from tasks, lateral (
      (select data as candidate, case when hidden then '' else (
          select case when octet_length(body) > ${characters} then substr(body, 1, ${characters}) else body end
          from signals where id = signal_id) end as body
        from ${withoutRepeats(sql`tasks.id`)} candidates where ${countsForTask("candidates")}
        order by hidden, signal_id limit ${sources})
      union all
      (select null, text from comments
        where task_id = tasks.id and author <> ${RESEARCHER} and ${countsForTask("comments")} order by comments.id)) said
    where id = any(${ids})`,
  ),
};
