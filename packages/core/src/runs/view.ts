import { agentNames, MusterError, type Run, type RunStatus, runKey, type StageName, sumCounts } from "@muster/schema";
import type { RunRow, StageRow, TallyRow } from "@muster/schema/tables";
import type { MemberStore } from "@muster/store/store";
import { pick, pickBy, sumBy, uniq } from "es-toolkit";
import type { Context } from "../runtime/context.ts";
import { isInBranch } from "../runtime/dispatcher.ts";
import { asSystem } from "../runtime/system.ts";

type Marked = Pick<RunRow, "status" | "chunks" | "failed_agent"> & { marks: StageRow[] };
type Loaded = Awaited<ReturnType<MemberStore["runs"]["show"]>>[number];

export async function holdsOthersInput(context: Context, id: number): Promise<boolean> {
  const [run] = await asSystem(context).store.runs.outsideView([id]);
  return run?.holdsOthersInput === true;
}

export async function presentRuns(context: Context, rows: Loaded[]): Promise<Run[]> {
  const stopped = rows.filter(({ status }) => status === "cancelled" || status === "failed").map(({ id }) => id);
  const outcomes = stopped.length ? await asSystem(context).store.runs.outsideView(stopped) : [];
  return rows.map((row) => {
    const { left = null, error = null } = outcomes.find(({ id }) => id === row.id) ?? {};
    return {
      id: runKey(row.id),
      ...pick(row, ["mode", "status", "failed_agent"]),
      left,
      ...pick(row, ["created_at", "finished_at"]),
      error,
      mine: row.requested_by === context.actor,
      stages: stagesOf(row, context.actor),
      counts: sumCounts(row.tallies.map(({ counts }) => counts)),
      reviewing: row.reviewing,
      tokens: sumBy(row.calls, ({ tokens }) => tokens),
      rejects: row.rejects,
    };
  });
}

export function noSuchRun(id: number): MusterError {
  return new MusterError("not_found", `There is no run ${runKey(id)}.`);
}

export async function showRun(context: Context, id: number): Promise<Run> {
  const [run] = await presentRuns(context, await context.store.runs.show(id));
  if (!run) throw noSuchRun(id);
  return run;
}

/** How far each of a tree's agents has got. */
export function progressOf<Agent extends StageName>(run: Marked, agents: readonly Agent[]) {
  let reached = true;
  return agents.map((agent) => {
    const marks = run.marks.filter((mark) => mark.agent === agent);
    const jobs = isInBranch(agent) ? run.chunks : 1;
    const done = marks.filter((mark) => mark.done).length === jobs;
    const status: RunStatus = done ? "completed" : statusOfUnfinished(run, agent === run.failed_agent, reached);
    reached &&= done;
    const attempts = Math.max(0, ...marks.map((mark) => mark.attempts));
    return { agent, status, attempts, ms: sumBy(marks, ({ ms }) => ms) };
  });
}

/** Warnings name files and quote from them, so they are for whoever brought the files. */
function warningsFor(actor: string | null, { requested_by }: Loaded, tally: TallyRow): string[] {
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
      counts: pickBy(sumCounts(parts.map(({ counts }) => counts)), Boolean),
      warnings: uniq([...parts.flatMap((tally) => warningsFor(actor, run, tally)), ...unanswered]),
    };
  });
}

function statusOfUnfinished({ status }: Marked, hasFailed: boolean, isReached: boolean): RunStatus {
  if (status === "failed") return hasFailed ? "failed" : "queued";
  return isReached || status === "cancelled" ? status : "queued";
}
