import { auditTask } from "@muster/agents/audit/audit";
import type { AuditOpinion } from "@muster/agents/audit/prompt";
import { withAuditOpinion } from "@muster/agents/audit/review";
import { liftPrerequisites } from "@muster/agents/rank/prerequisites";
import { rankTask } from "@muster/agents/rank/rank";
import { type RankOpinion, withRankOpinion } from "@muster/agents/rank/review";
import { type Audit, isClosed, type Score } from "@muster/schema";
import type { Fragment } from "../legacy-sql.ts";
import { upsertRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { loadSettings } from "../team.ts";
import { mapInTurns } from "../turns.ts";
import { loadDossiers, type StoredDossier } from "./dossiers.ts";
import { prerequisitesOf } from "./find.ts";
import { standingOpinions } from "./opinions.ts";

/** As many as one transaction should keep locked. */
export const TASKS_IN_A_SLICE = 250;

/**
 * Tasks are locked before they are read, so that a slow run cannot save an old judgement over a newer one. A version
 * would not tell: neither a new audit nor a new prerequisite raises it.
 */
async function lockInOrder({ sql }: Context, ids: number[] | Fragment): Promise<number[]> {
  const rows = await sql<{ id: number }[]>`select id from tasks where id = any(${ids}) order by id for update`;
  return rows.map(({ id }) => id);
}

/** Returns how many it audited. */
export async function auditTasks(context: Context, ids: number[]): Promise<number> {
  const [, dossiers] = await Promise.all([lockInOrder(context, ids), loadDossiers(context, ids)]);
  const opinions = await standingOpinions<AuditOpinion>(context, "audit", dossiers);
  const rows = await mapInTurns(dossiers, (task) => ({
    task_id: task.id,
    audit: withAuditOpinion(auditTask(task), task, opinions.get(task.id)),
  }));
  await upsertRows(context.sql, "audits", ["task_id"], rows);
  return rows.length;
}

/** Scores these tasks and all that they wait for, and returns how many that was. */
export async function rankTasks(context: Context, staleIds: number[]): Promise<number> {
  const { sql, now } = context;
  const affected = sql`array(
    with recursive affected (id) as (
      select unnest(${staleIds}::int[])
      union select unnest(${prerequisitesOf(sql, sql`affected.id`)}) from affected)
    select id from affected)`;
  const ids = await lockInOrder(context, affected);
  const [audited, locked, settings] = await Promise.all([
    sql<{ id: number; audit: Audit }[]>`select task_id as id, audit from audits where task_id = any(${ids})`,
    loadDossiers(context, ids),
    loadSettings(context),
  ]);
  const audits = new Map(audited.map(({ id, audit }) => [id, audit]));
  const dossiers = locked.filter(({ id }) => audits.has(id));
  const rankContext = { now, settings };
  const opinions = await standingOpinions<RankOpinion>(context, "rank", dossiers);
  const scoreOf = (task: StoredDossier): Score =>
    withRankOpinion(rankTask(task, audits.get(task.id) as Audit, rankContext), task, opinions.get(task.id));
  const own = new Map(await mapInTurns(dossiers, (task) => [task.id, scoreOf(task)] as const));
  const open = dossiers.filter(({ status }) => !isClosed(status));
  const edges = open.flatMap(({ id, blocks }) => blocks.map((task) => ({ task, other: id })));
  const outside = edges.map(({ task }) => task).filter((task) => !own.has(task));
  const scores = liftPrerequisites(own, edges, await storedScores(context, outside));
  await saveScores(
    context,
    dossiers.map(({ id }) => ({ task_id: id, ...(scores.get(id) as Score) })),
  );
  return dossiers.length;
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
