import {
  agentNames,
  type Counts,
  HOUR,
  type ModelCall,
  MusterError,
  type Run,
  type RunStatus,
  runKey,
  type StageName,
  sumCounts,
  toInstant,
} from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { RunRow, stages, tallies } from "@muster/schema/tables/runs";
import { pick, pickBy, sumBy, uniq } from "es-toolkit";
import { type Fragment, type Sql, visible } from "../legacy-sql.ts";
import { onePage } from "../paging.ts";
import type { Context } from "../runtime/context.ts";
import { isUntriaged } from "./progress.ts";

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

/** Holds for the rows of `runs` with input that is, or once read may be, private to another than the actor. */
export function holdsOthersInput({ sql, actor }: Context): Fragment {
  return sql`(exists (select from deliveries where run_id = runs.id and not shared and added_by <> ${actor})
    or exists (select from signals where run_id = runs.id and owner <> ${actor}))`;
}

/** An error may quote whatever its stage had read, and from Fuse on that is more than the run's own input. */
export function errorAsSeen(context: Context): Fragment {
  const { sql, actor } = context;
  return sql`case
    when error is not null and failed_agent is not null and (${holdsOthersInput(context)}
      or (failed_agent not in ('ingest', 'extract') and exists (select from signals where owner <> ${actor})))
    then ${"Its cause may quote what is private to another member, so only the worker's log has it."} else error end`;
}

const BUCKETS = 60;
/** Bounds the cost of a read, whatever the size of the store. */
const RUNS_READ = 20_000;

export async function runSeries({ sql, now }: Context, { hours }: Parsed<"run_series">): Promise<Output<"run_series">> {
  const width = (hours * HOUR) / BUCKETS;
  const since = toInstant((Math.floor(Date.parse(now) / width) + 1 - BUCKETS) * width);
  const step = sql`make_interval(secs => ${width / 1000}::float8)`;
  const binOf = (column: string): Fragment => sql`date_bin(${step}, ${sql(column)}, ${since}::timestamptz)`;
  const rows = await sql<Output<"run_series">["items"]>`
    with recent as (
      select * from (select id, status, created_at, finished_at from runs order by id desc limit ${RUNS_READ}) latest
      where finished_at is null or finished_at >= ${since}),
    steps as (
      select moment, sum(change) over (order by moment, change desc) as depth, change from (
        select greatest(created_at, ${since}::timestamptz) as moment, 1 as change from recent
        union all select finished_at, -1 from recent where finished_at is not null) changes),
    waiting as (select ${binOf("moment")} as at, max(depth) as peak, sum(change) as net from steps group by 1),
    finished as (
      select ${binOf("finished_at")} as at,
        sum((select sum((counts ->> 'signals')::int) from tallies where run_id = recent.id)) as signals,
        percentile_disc(0.95) within group (order by extract(epoch from finished_at - created_at) * 1000) as p95_ms
      from recent where status = 'completed' group by 1)
    select at, coalesce(signals, 0)::int as signals, round(p95_ms)::float8 as p95_ms,
      greatest(peak, sum(net) over (order by at rows between unbounded preceding and 1 preceding), 0)::int as depth
    from generate_series(${since}::timestamptz, ${now}::timestamptz, ${step}) at
      left join waiting using (at) left join finished using (at)
    order by at`;
  return onePage(rows);
}
