import { auditTask } from "@muster/agents/audit/audit";
import type { AuditOpinion } from "@muster/agents/audit/prompt";
import { withAuditOpinion } from "@muster/agents/audit/review";
import { liftPrerequisites } from "@muster/agents/rank/prerequisites";
import { rankTask } from "@muster/agents/rank/rank";
import { type RankOpinion, withRankOpinion } from "@muster/agents/rank/review";
import { type Audit, isClosed, type Score } from "@muster/schema";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { loadSettings } from "../team.ts";
import { mapInTurns } from "../turns.ts";
import { loadDocuments, type StoredDocument, standingOpinions } from "./documents.ts";
import { setUnjournaled } from "./update.ts";

/** As many as one transaction should keep locked. */
export const TASKS_IN_A_SLICE = 250;

// Tasks are locked before they are read, so that a slow run cannot save an old judgement over a newer one. A version
// would not tell: neither a new audit nor a new prerequisite raises it.

/** Returns how many it audited. */
export async function auditTasks(context: Context, ids: number[]): Promise<number> {
  await context.store.tasks.lock(ids);
  const documents = await loadDocuments(context, ids);
  const opinions = await standingOpinions<AuditOpinion>(context, "audit", documents);
  const rows = await mapInTurns(documents, (task) => ({
    task_id: task.id,
    audit: withAuditOpinion(auditTask(task), task, opinions.get(task.id)),
  }));
  await asSystem(context).store.scores.saveAudits(rows);
  return rows.length;
}

/** Scores these tasks and all that they wait for, and returns how many that was. */
export async function rankTasks(context: Context, staleIds: number[]): Promise<number> {
  const system = asSystem(context);
  const { store, now } = system;
  const ids = await store.tasks.lockWithPrerequisites(staleIds);
  const [audited, locked, settings] = await Promise.all([
    store.scores.audits(ids),
    loadDocuments(context, ids),
    loadSettings(context),
  ]);
  const audits = new Map(audited.map(({ task_id, audit }) => [task_id, audit]));
  const documents = locked.filter(({ id }) => audits.has(id));
  const rankContext = { now, settings };
  const opinions = await standingOpinions<RankOpinion>(context, "rank", documents);
  const scoreOf = (task: StoredDocument): Score =>
    withRankOpinion(rankTask(task, audits.get(task.id) as Audit, rankContext), task, opinions.get(task.id));
  const own = new Map(await mapInTurns(documents, (task) => [task.id, scoreOf(task)] as const));
  const open = documents.filter(({ status }) => !isClosed(status));
  const edges = open.flatMap(({ id, blocks }) => blocks.map((task) => ({ task, other: id })));
  const outside = edges.map(({ task }) => task).filter((task) => !own.has(task));
  const stored = outside.length ? await store.scores.ofTasks(outside) : [];
  const scores = liftPrerequisites(own, edges, new Map(stored.map(({ id, score }) => [id, score])));
  const scored = documents.map(({ id, score: before }) => ({ id, before, ...(scores.get(id) as Score) }));
  const changed = scored.filter(({ before, score }) => score !== before).map(({ id, score }) => ({ id, score }));
  await Promise.all([
    store.scores.save(scored.map(({ id, before, score, ...reasons }) => ({ task_id: id, ...reasons }))),
    setUnjournaled(system, changed),
  ]);
  return documents.length;
}

export async function judgeTasks(context: Context, ids: number[]): Promise<void> {
  await auditTasks(context, ids);
  await rankTasks(context, ids);
}
