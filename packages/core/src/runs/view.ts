import {
  agentNames,
  type Counts,
  type ModelCall,
  MusterError,
  type Run,
  type RunStatus,
  runKey,
  type StageName,
  sumCounts,
} from "@muster/schema";
import type { RunRow, stages, tallies } from "@muster/schema/tables/runs";
import { pick, pickBy, sumBy, uniq } from "es-toolkit";
import type { Fragment, Sql } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { isUntriaged } from "./handover.ts";
import { errorAsSeen } from "./privacy.ts";

/** The model calls of one agent that ended in one way. */
type Calls = Pick<ModelCall, "agent" | "cause" | "tokens">;

export type Marked = RunRow & { marks: (typeof stages.$inferSelect)[] };

type TallyRow = typeof tallies.$inferSelect;

type Loaded = Marked &
  Pick<Run, "mode" | "failed_agent" | "rejects" | "reviewing" | "left"> & {
    calls: Calls[];
    tallies: TallyRow[];
    seen_error: string | null;
  };

export function isUnderReview(sql: Sql): Fragment {
  return sql`exists (select from reviews where run_id = runs.id)`;
}

export async function loadRuns(
  context: Context,
  condition: Fragment,
  limit: number,
): Promise<(Run & { number: number })[]> {
  const { sql, actor } = context;
  const rows = await sql<Loaded[]>`
    select *, ${isUnderReview(sql)} as reviewing, ${errorAsSeen(context)} as seen_error,
      case when status = 'cancelled' then json_build_object(
        'signals', (select count(*) from signals where run_id = runs.id and ${isUntriaged(sql)}),
        'deliveries', (select count(*) from deliveries where run_id = runs.id)) end as left,
      to_json(array(
        select json_build_object('agent', agent, 'cause', cause, 'tokens', sum(tokens)) from model_calls
        where run = 'R-' || runs.id group by agent, cause order by min(id))) as calls,
      to_json(array(select stages from stages where run_id = runs.id)) as marks,
      to_json(array(select tallies from tallies where run_id = runs.id)) as tallies,
      to_json(array(
        select json_build_object('id', id, 'file', file, 'line', line, 'cause', cause) from rejects
        where run_id = runs.id and ${visible(context, "rejects")} order by file, line limit 100)) as rejects
    from runs where mode <> 'research' and ${condition} order by id desc limit ${limit}`;
  return rows.map((row) => ({
    number: row.id,
    id: runKey(row.id),
    ...pick(row, ["mode", "status", "failed_agent", "left", "created_at", "finished_at"]),
    error: row.seen_error,
    mine: row.requested_by === actor,
    stages: stagesOf(row, actor),
    counts: sumCounts(row.tallies.map(({ counts }) => counts)),
    reviewing: row.reviewing,
    tokens: sumBy(row.calls, ({ tokens }) => tokens),
    rejects: row.rejects,
  }));
}

export function noSuchRun(id: number): MusterError {
  return new MusterError("not_found", `There is no run ${runKey(id)}.`);
}

export async function showRun(context: Context, id: number): Promise<Run> {
  const [found] = await loadRuns(context, context.sql`id = ${id}`, 1);
  if (!found) throw noSuchRun(id);
  const { number: _, ...run } = found;
  return run;
}

/** How far each of a tree's agents has got. */
export function progressOf<Agent extends StageName>(
  run: Marked,
  agents: readonly Agent[],
): { agent: Agent; status: RunStatus; attempts: number; ms: number }[] {
  let reached = true;
  return agents.map((agent) => {
    const marks = run.marks.filter((mark) => mark.agent === agent);
    const jobs = agent === "ingest" || agent === "extract" ? run.chunks : 1;
    const done = marks.filter((mark) => mark.done).length === jobs;
    const status = done ? "completed" : statusOfUnfinished(run, agent === run.failed_agent, reached);
    reached &&= done;
    return {
      agent,
      status,
      attempts: Math.max(0, ...marks.map(({ attempts }) => attempts)),
      ms: sumBy(marks, ({ ms }) => ms),
    };
  });
}

/** Warnings name files and quote from them, so they are for whoever brought the files. */
function warningsFor(actor: string | null, { requested_by }: RunRow, tally: TallyRow): string[] {
  const reader = tally.owner ?? requested_by;
  const isOfUnknownInput = tally.agent === "ingest" && tally.sources === null;
  return (reader === null ? !isOfUnknownInput : reader === actor) ? tally.warnings : [];
}

function stagesOf(run: Loaded, actor: string | null): Run["stages"] {
  return progressOf(run, agentNames).map((progress) => {
    const { agent } = progress;
    const parts = run.tallies.filter((tally) => tally.agent === agent);
    const calls = run.calls.filter((call) => call.agent === agent);
    const unanswered = calls.flatMap(({ cause }) => (cause ? `The rules answered. ${cause}` : []));
    return {
      ...progress,
      tokens: sumBy(calls, ({ tokens }) => tokens),
      counts: pickBy(sumCounts(parts.map(({ counts }) => counts)), Boolean) as Partial<Counts>,
      warnings: uniq([...parts.flatMap((tally) => warningsFor(actor, run, tally)), ...unanswered]),
    };
  });
}

function statusOfUnfinished({ status }: RunRow, hasFailed: boolean, isReached: boolean): RunStatus {
  if (status === "failed") return hasFailed ? "failed" : "queued";
  return isReached || status === "cancelled" ? status : "queued";
}
