import { RESEARCHER, type Result } from "@muster/schema";
import { comments, reports, runs, signals, tasks } from "@muster/schema/tables";
import { and, desc, eq, isNotNull, lt, ne, type SQL, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, ifGiven, insertInto, selectFrom } from "../builder.ts";
import type { Ids, Int, Maybe, Param, Time } from "../params.ts";
import { column, command, exists, row, rows, value, viewer } from "../statement.ts";
import { byRank, openPrerequisites } from "../task-sql.ts";
import { canStart } from "./queue.ts";
import { isUnfinished, marks } from "./runs.ts";

const SCOUTS_AT_ONCE = 4;
const TIED_READ = 100;
const COMMENTS_READ = 100;

const isOpen = (id: Int) => and(eq(reports.id, id), isNotNull(reports.inquiry));
const isForResearcher = and(eq(tasks.offered_to, `@${RESEARCHER}`), eq(tasks.kind, "scout"));
const isUnderClaim = isNotNull(reports.claim_token);
const isClaimed = and(isUnderClaim, eq(tasks.id, reports.task_id), eq(tasks.claim_token, reports.claim_token));
const claimedTasks = () => db.select(columnsOf(tasks)).from(reports).innerJoin(tasks, isClaimed);

const shown = (condition: SQL | undefined) =>
  db
    .select({ ...columnsOf(runs), ...columnsOf(reports, "question", "audience", "task_id", "result", "tokens"), marks })
    .from(reports)
    .innerJoin(runs, eq(runs.id, reports.id))
    .where(condition);

export const member = {
  insert: insertInto(reports),
  find: row((id: Int) => shown(eq(reports.id, id))),
  listBefore: rows((id: Int, task: Maybe<number>, limit: Int) =>
    shown(and(sql`reports.id < ${id}::bigint`, ifGiven(task, "int", eq(reports.task_id, task))))
      .orderBy(desc(reports.id))
      .limit(limit),
  ),
  countOwnUnfinished: value(
    () => sql<{ count: number }>`
    select count(*) from runs where ${isUnfinished} and mode = 'research' and requested_by = ${viewer}`,
  ),

  /** In the order of their ids here. */
  signalsToRead: rows((ids: Ids, characters: Int) =>
    db
      .select({
        ...columnsOf(signals, "id", "source", "source_id", "owner", "kind", "title", "at"),
        body: sql<string>`left(body, ${characters})`,
        author: sql<string | null>`fields ->> 'author'`,
        url: sql<string | null>`fields ->> 'url'`,
        thread: sql<string | null>`fields ->> 'thread'`,
        keys: sql<string[] | null>`fields -> 'keys'`,
        task_ids: sql<number[]>`array(
          select distinct task_id from candidates join tasks on tasks.id = task_id where signal_id = signals.id)`,
      })
      .from(signals)
      .where(anyOf(signals.id, ids))
      .orderBy(sql`array_position(${ids}::bigint[], id)`),
  ),
  latestSignals: column((limit: Int) =>
    selectFrom(signals, "id").where(ne(signals.kind, "event")).orderBy(desc(signals.id)).limit(limit),
  ),
  tasksToRead: rows((ids: Ids) => {
    const fields = { ...columnsOf(tasks), blocked_by: openPrerequisites };
    return db.select(fields).from(tasks).where(anyOf(tasks.id, ids)).orderBy(tasks.id);
  }),
  /** Muster's own comments and earlier reports are no evidence. */
  commentsToRead: rows((tasks: Ids) => {
    const isEvidence = and(anyOf(comments.task_id, tasks), ne(comments.author, RESEARCHER));
    return selectFrom(comments).where(isEvidence).orderBy(desc(comments.id)).limit(COMMENTS_READ);
  }),

  nextScoutIfRoom: row(
    (now: Time) => sql<{ id: number }>`
    select id from tasks where ${isForResearcher} and ${canStart(now)}
      and (select count(*) from reports where claim_token is not null) < ${SCOUTS_AT_ONCE}
    order by ${byRank} limit 1`,
  ),
  lockScoutIfFree: command(
    (id: Int) => sql`select from tasks where id = ${id} and ${isForResearcher} for update skip locked`,
  ),
  attach: command((id: Int, comment_id: Int) => db.update(reports).set({ comment_id }).where(eq(reports.id, id))),
};

export const system = {
  /** The signals of these tasks, and those that share one of Fuse's keys for a thread with these messages. */
  tiedSignals: column(
    (tasks: Ids, messages: Ids) => sql<{ id: number }>`
    (select signal_id as id from candidates where task_id = any(${tasks})
      order by array_position(${tasks}::int[], task_id), signal_id desc limit ${TIED_READ})
    union (select tied.signal_id from signal_keys own join signal_keys tied using (key)
      where own.signal_id = any(${messages}::bigint[]) order by 1 desc limit ${TIED_READ})
    order by 1`,
  ),
  findIfOpen: row((id: Int) => selectFrom(reports).where(isOpen(id))),
  hasPrivateSignals: exists((member: Param<string | null>) => sql`select from signals where owner = ${member} limit 1`),
  /** Keeps them from being forgotten, and counts those that are left. */
  holdSignals: command(
    (ids: Ids) => sql`select from signals where id = any(${ids}::bigint[]) order by id for key share`,
  ),
  saveIfOpen: command(
    (id: Int, signal_ids: Ids, task_ids: Ids, inquiry: Param<object | null>, result: Maybe<Result>) => {
      const tokens = sql`(select coalesce(sum(tokens), 0) from model_calls where run = 'R-' || reports.id)`;
      return db.update(reports).set({ signal_ids, task_ids, inquiry, result, tokens }).where(isOpen(id));
    },
  ),
  /** Failed research is never resumed, so its drafts and documents can go. */
  dropFailedDrafts: command(
    () => sql`
    update reports set inquiry = null
    where inquiry is not null and id in (select id from runs where status = 'failed' and mode = 'research')`,
  ),

  endedUnderClaim: rows(() => shown(and(isUnderClaim, sql`status in ('completed', 'failed')`)).orderBy(reports.id)),
  tasksWithLeaseBefore: rows((time: Time) => claimedTasks().where(lt(tasks.lease_until, time))),
  lockTaskIfClaimed: row((id: Int) =>
    claimedTasks().where(sql`reports.id = ${id} and closed_at is null`).for("update", { of: tasks }),
  ),
  endClaimIfHeld: row((id: Int) => {
    const isHeld = and(eq(reports.id, id), isUnderClaim);
    return db.update(reports).set({ claim_token: null }).where(isHeld).returning({ result: reports.result });
  }),
};
