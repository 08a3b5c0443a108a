import { openInquiry } from "@muster/agents/research/agents";
import type { Brief } from "@muster/agents/research/inquiry";
import { MODEL_AWAY } from "@muster/agents/research/safety/gate";
import { MusterError, type Report, researchAgents, runKey, taskKey } from "@muster/schema";
import type { ReportRow } from "@muster/schema/tables/reports";
import type { RunRow } from "@muster/schema/tables/runs";
import { pick } from "es-toolkit";
import { type Fragment, json, visible } from "../legacy-sql.ts";
import { insertRun } from "../runs/start.ts";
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
