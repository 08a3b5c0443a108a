import { type Advanced, openInquiry } from "@muster/agents/research/agents";
import type { Brief, Inquiry, Provenance } from "@muster/agents/research/inquiry";
import { MODEL_AWAY } from "@muster/agents/research/safety/gate";
import { MusterError, type Report, researchAgents, runKey, taskKey } from "@muster/schema";
import type { ReportRow, RunRow } from "@muster/schema/tables";
import type { MemberStore } from "@muster/store/store";
import { pick, union } from "es-toolkit";
import { logDecisions } from "../model/decisions.ts";
import { insertRun, type StageId } from "../runs/progress.ts";
import { progressOf } from "../runs/view.ts";
import type { Context, SystemContext } from "../runtime/context.ts";

const NO_RESULT = {
  ...{ outcome: null, answer: null, made_by: null, citations: [], warnings: [] },
  ...{ critique: null, safety: null, evaluation: null },
};

/** Stores a question and its run. The dispatcher gives it a job tree after the commit. */
export async function startResearch(
  context: Context,
  brief: Brief,
  of: Pick<ReportRow, "owner"> & Partial<Pick<ReportRow, "task_id" | "claim_token">>,
): Promise<number> {
  const inquiry = openInquiry(brief);
  const id = await insertRun(context, { mode: "research", requested_by: of.owner });
  await context.store.reports.insert([{ id, ...of, ...pick(inquiry.brief, ["question", "audience"]), inquiry }]);
  return id;
}

/** Any other cause stays in the log, because it may quote a draft. */
export function failureOf({ failed_agent, error }: Pick<RunRow, "failed_agent" | "error">): string {
  if (error === MODEL_AWAY) return error;
  return `${failed_agent ? `The ${failed_agent} agent` : "The research"} did not finish, so there is no answer. Ask again.`;
}

export type ReportWithRun = NonNullable<Awaited<ReturnType<MemberStore["reports"]["find"]>>>;

export function presentReport(row: ReportWithRun): Report {
  return {
    id: runKey(row.id),
    ...pick(row, ["status", "question", "audience"]),
    task_id: row.task_id === null ? null : taskKey(row.task_id),
    ...(row.result ?? NO_RESULT),
    error: row.status === "failed" ? failureOf(row) : null,
    stages: progressOf(row, researchAgents),
    ...pick(row, ["tokens", "created_at", "finished_at"]),
  };
}

export async function showReport(context: Context, id: number): Promise<Report> {
  const report = await context.store.reports.find(id);
  if (!report) throw new MusterError("not_found", `There is no report ${runKey(id)}. "muster reports" lists yours.`);
  return presentReport(report);
}

export type OpenReport = ReportRow & { inquiry: Inquiry };

/** Saves an agent's work and logs its decision, unless a source has been forgotten meanwhile. */
export async function saveAdvance(
  context: SystemContext,
  { run, agent }: StageId,
  report: OpenReport,
  { inquiry, decision }: Advanced,
): Promise<void> {
  const { reports } = context.store;
  const { evidence, result }: Partial<Inquiry> = inquiry;
  const read: Provenance = evidence?.provenance ?? { signal_ids: [], task_ids: [], isPrivate: false };
  const held = { signal_ids: read.signal_ids, task_ids: union(read.task_ids, report.task_id ? [report.task_id] : []) };
  // Nobody can then forget the signals until the report says that it holds their words.
  if (agent === "research" && (await reports.holdSignals(held.signal_ids)) < held.signal_ids.length)
    throw new Error("A source was forgotten while it was being read.");
  if (!(await reports.saveIfOpen(run, held.signal_ids, held.task_ids, result ? null : inquiry, result))) return;
  // A question about a document tells of it, also before any of it has been read.
  const isPrivate = read.isPrivate || report.inquiry.brief.documents.length > 0;
  const owner = isPrivate || (await reports.hasPrivateSignals(report.owner)) ? report.owner : null;
  await logDecisions(context, [{ ...decision, ...held, run: runKey(run), agent, owner }]);
}
