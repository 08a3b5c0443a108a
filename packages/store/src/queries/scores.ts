import type { AgentName } from "@muster/schema";
import { audits, opinions, scores, similars, tasks } from "@muster/schema/tables";
import { and, eq, sql } from "drizzle-orm";
import { anyOf, db, recordset, selectFrom, upsertInto } from "../builder.ts";
import type { Ids, Int, Param, Texts, Time } from "../params.ts";
import { column, command, rows } from "../statement.ts";

// What the agents made of each task: its audit, its score, its similar tasks, and a model's opinion.

export const member = {
  /** Leaves out the tasks that have been merged or erased meanwhile. */
  saveSimilars: command(
    (found: Param<(typeof similars.$inferSelect)[]>) => sql`
    insert into similars select found.* from ${recordset(similars, found)} found
    where (select true from tasks where id = task_id for key share)
    on conflict (task_id) do update set items = excluded.items`,
  ),
  deleteSimilars: command((task: Int) => db.delete(similars).where(eq(similars.task_id, task))),
};

export const system = {
  save: upsertInto(scores, "task_id"),
  ofTasks: rows((ids: Ids) => selectFrom(tasks, "id", "score").where(anyOf(tasks.id, ids))),
  takeChangedByClock: column(
    (now: Time, limit: Int) => sql<{ task_id: number }>`
    update scores set changes_at = null
    where task_id in (select task_id from scores where changes_at <= ${now} limit ${limit} for update skip locked)
    returning task_id`,
  ),
  saveAudits: upsertInto(audits, "task_id"),
  audits: rows((ids: Ids) => selectFrom(audits).where(anyOf(audits.task_id, ids))),
  tasksWithoutSimilars: column(
    () =>
      sql<{ id: number }>`select id from tasks where not exists (select from similars where task_id = id) order by id`,
  ),
  saveOpinions: upsertInto(opinions, "agent", "subject"),
  opinions: rows((agent: Param<AgentName>, subjects: Texts) =>
    selectFrom(opinions).where(and(eq(opinions.agent, agent), anyOf(opinions.subject, subjects))),
  ),
};
