import { auditTask } from "@muster/agents/audit/audit";
import { liftPrerequisites } from "@muster/agents/rank/prerequisites";
import { rankTask } from "@muster/agents/rank/rank";
import { type Audit, isClosed, type Score } from "@muster/schema";
import { loadTeam } from "../members/team.ts";
import { upsertRows } from "../store/bulk.ts";
import type { Context } from "../store/context.ts";
import { loadDossiers, type StoredDossier } from "./dossiers.ts";

/** Locks and keeps the tasks that are still as they were read. Whoever changed another has marked it stale. */
async function keepUnchanged({ sql }: Context, dossiers: StoredDossier[]): Promise<StoredDossier[]> {
  const rows = await sql<{ id: number; version: number }[]>`
    select id, version from tasks where id = any(${dossiers.map(({ id }) => id)}) order by id for update`;
  const versions = new Map(rows.map(({ id, version }) => [id, version]));
  return dossiers.filter(({ id, version }) => versions.get(id) === version);
}

/** Returns how many it audited. */
export async function auditTasks(context: Context, ids: number[]): Promise<number> {
  const dossiers = await loadDossiers(context, ids);
  const audits = new Map(dossiers.map((dossier) => [dossier.id, auditTask(dossier)]));
  const rows = (await keepUnchanged(context, dossiers)).map(({ id }) => ({ task_id: id, audit: audits.get(id) }));
  await upsertRows(context.sql, "audits", ["task_id"], rows);
  return rows.length;
}

/** Scores these tasks and all that they wait for, and returns how many that was. */
export async function rankTasks(context: Context, staleIds: number[]): Promise<number> {
  const { sql, now } = context;
  const audited = await sql<{ id: number; audit: Audit }[]>`
    with recursive affected (id) as (
      select unnest(${staleIds}::int[])
      union select other from links join affected on task = affected.id where kind = 'depends')
    select task_id as id, audit from audits where task_id = any(array(select id from affected))`;
  const audits = new Map(audited.map(({ id, audit }) => [id, audit]));
  const ids = [...audits.keys()];
  const [dossiers, { settings }] = await Promise.all([loadDossiers(context, ids), loadTeam(context)]);
  const rankContext = { now, settings };
  const own = new Map(dossiers.map((task) => [task.id, rankTask(task, audits.get(task.id) as Audit, rankContext)]));
  const open = dossiers.filter(({ status }) => !isClosed(status));
  const edges = open.flatMap(({ id, blocks }) => blocks.map((task) => ({ task, other: id })));
  const outside = edges.map(({ task }) => task).filter((task) => !own.has(task));
  const scores = liftPrerequisites(own, edges, await storedScores(context, outside));
  const current = await keepUnchanged(context, dossiers);
  await saveScores(
    context,
    current.map(({ id }) => ({ task_id: id, ...(scores.get(id) as Score) })),
  );
  return current.length;
}

async function storedScores({ sql }: Context, ids: number[]): Promise<Map<number, number>> {
  const rows = ids.length
    ? await sql<{ id: number; score: number }[]>`select id, score from tasks where id = any(${ids})`
    : [];
  return new Map(rows.map(({ id, score }) => [id, score]));
}

async function saveScores({ sql }: Context, scores: (Score & { task_id: number })[]): Promise<void> {
  const ids = scores.map(({ task_id }) => task_id);
  await Promise.all([
    upsertRows(
      sql,
      "scores",
      ["task_id"],
      scores.map(({ score: _, ...reasons }) => reasons),
    ),
    sql`
      update tasks set score = new.score from unnest(${ids}::int[], ${scores.map(({ score }) => score)}::float8[]) new (id, score)
      where tasks.id = new.id and tasks.id = any(${ids}) and tasks.score <> new.score`.execute(),
  ]);
}
