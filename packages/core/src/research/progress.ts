import type { Advanced } from "@muster/agents/research/agents";
import type { Inquiry, Provenance } from "@muster/agents/research/inquiry";
import { runKey } from "@muster/schema";
import type { ReportRow } from "@muster/schema/tables/reports";
import { union } from "es-toolkit";
import { hasPrivateSignals, json } from "../legacy-sql.ts";
import { logDecisions } from "../model/decisions.ts";
import type { StageId } from "../runs/progress.ts";
import type { Context } from "../runtime/context.ts";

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
