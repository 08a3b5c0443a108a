import { type Advanced, openInquiry } from "@muster/agents/research/agents";
import type { Brief, Inquiry, Provenance } from "@muster/agents/research/inquiry";
import { MODEL_AWAY } from "@muster/agents/research/safety/gate";
import { MusterError, type Report, researchAgents, runKey, taskKey } from "@muster/schema";
import type { ReportRow } from "@muster/schema/tables/reports";
import type { RunRow } from "@muster/schema/tables/runs";
import { pick, union } from "es-toolkit";
import { type Fragment, hasPrivateSignals, json, visible } from "../legacy-sql.ts";
import { logDecisions } from "../model/decisions.ts";
import { insertRun, type StageId } from "../runs/progress.ts";
import { type Marked, progressOf } from "../runs/view.ts";
import type { Context } from "../runtime/context.ts";

const NO_RESULT = {
  ...{ outcome: null, answer: null, made_by: null, citations: [], warnings: [] },
  ...{ critique: null, safety: null, evaluation: null },
};

/** Stores a question and its run. The dispatcher gives it a job tree after the commit. */
export async function startResearch(
  { sql, now }: Context,
  brief: Brief,
  of: Pick<ReportRow, "owner"> & Partial<Pick<ReportRow, "task_id" | "claim_token">>,
): Promise<number> {
  const inquiry = openInquiry(brief);
  const run: Partial<RunRow> = { mode: "research", chunks: 1, bulk: false, requested_by: of.owner, created_at: now };
  const id = await insertRun(sql, run);
  const asked = pick(inquiry.brief, ["question", "audience"]);
  await sql`insert into reports ${sql({ id, ...of, ...asked, inquiry: json(sql, inquiry) })}`;
  return id;
}

/** Any other cause stays in the log, because it may quote a draft. */
export function failureOf({ failed_agent, error }: Pick<RunRow, "failed_agent" | "error">): string {
  if (error === MODEL_AWAY) return error;
  return `${failed_agent ? `The ${failed_agent} agent` : "The research"} did not finish, so there is no answer. Ask again.`;
}

export async function loadReports(context: Context, condition: Fragment, limit: number): Promise<Report[]> {
  const rows = await context.sql<(Marked & Omit<ReportRow, "inquiry">)[]>`
    select runs.*, question, audience, task_id, result, tokens,
      to_json(array(select stages from stages where run_id = runs.id)) as marks
    from reports join runs using (id) where ${condition} and ${visible(context, "reports")}
    order by id desc limit ${limit}`;
  return rows.map((row) => ({
    id: runKey(row.id),
    ...pick(row, ["status", "question", "audience"]),
    task_id: row.task_id === null ? null : taskKey(row.task_id),
    ...(row.result ?? NO_RESULT),
    error: row.status === "failed" ? failureOf(row) : null,
    stages: progressOf(row, researchAgents),
    ...pick(row, ["tokens", "created_at", "finished_at"]),
  }));
}

export async function showReport(context: Context, id: number): Promise<Report> {
  const [report] = await loadReports(context, context.sql`id = ${id}`, 1);
  if (!report) throw new MusterError("not_found", `There is no report ${runKey(id)}. "muster reports" lists yours.`);
  return report;
}

/** Failed research is never resumed, so its drafts and documents can go. */
export async function dropFailedDrafts({ sql }: Context): Promise<void> {
  await sql`
    update reports set inquiry = null
    where inquiry is not null and id in (select id from runs where status = 'failed' and mode = 'research')`;
}

export type OpenReport = ReportRow & { inquiry: Inquiry };

/** Nothing, once its work is over or was forgotten. */
export async function openReport({ sql }: Context, id: number): Promise<OpenReport | undefined> {
  const [report] = await sql<OpenReport[]>`select * from reports where id = ${id} and inquiry is not null`;
  return report;
}

/** Keeps the signals from being forgotten until the report says that it holds their words. */
async function holdSignals({ sql }: Context, ids: number[]): Promise<void> {
  const held = await sql`select from signals where id = any(${ids}::bigint[]) order by id for key share`;
  if (held.length < ids.length) throw new Error("A source was forgotten while it was being read.");
}

/** Saves an agent's work and logs its decision, unless a source has been forgotten meanwhile. */
export async function saveAdvance(
  context: Context,
  { run, agent }: StageId,
  report: OpenReport,
  { inquiry, decision }: Advanced,
): Promise<void> {
  const { sql } = context;
  const { evidence, result }: Partial<Inquiry> = inquiry;
  const read: Provenance = evidence?.provenance ?? { signal_ids: [], task_ids: [], isPrivate: false };
  const held = { signal_ids: read.signal_ids, task_ids: union(read.task_ids, report.task_id ? [report.task_id] : []) };
  if (agent === "research") await holdSignals(context, held.signal_ids);
  const saved = await sql`
    update reports set tokens = (select coalesce(sum(tokens), 0) from model_calls where run = ${runKey(run)}),
      signal_ids = ${held.signal_ids}::bigint[], task_ids = ${held.task_ids}::int[],
      ${result ? sql`inquiry = null, result = ${json(sql, result)}` : sql`inquiry = ${json(sql, inquiry)}`}
    where id = ${run} and inquiry is not null`;
  // A question about a document tells of it, also before any of it has been read.
  const isPrivate = read.isPrivate || report.inquiry.brief.documents.length > 0;
  const owner = isPrivate || (await hasPrivateSignals(context, report.owner)) ? report.owner : null;
  if (saved.count) await logDecisions(context, [{ ...decision, ...held, run: runKey(run), agent, owner }]);
}
