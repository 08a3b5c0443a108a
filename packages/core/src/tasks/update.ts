import { deriveTask } from "@muster/agents/derive/derive";
import { passageOf } from "@muster/agents/dossier";
import { trackerOf } from "@muster/agents/fuse/board";
import { type Candidate, isClosed } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { isEqual, omit, pick } from "es-toolkit";
import { type Happening, record } from "../journal/journal.ts";
import { loadTeam, type Team } from "../members/team.ts";
import { insertRows, updateRows } from "../store/bulk.ts";
import type { Context } from "../store/context.ts";
import { openPrerequisites } from "./find.ts";

/** The part of a task that is not derived. */
export type OwnFields = Pick<TaskRow, "owner" | "overrides" | "touched_at" | "start_at" | "holder" | "failures">;

export interface TaskChange {
  id: number;
  /** For a task that does not exist yet. */
  create?: { owner: string | null };
  /** Sees the task under its lock. */
  edit?: (task: OwnFields) => Partial<OwnFields>;
  /** Journaled even if no field changes. With no `type`, the change of status decides it. */
  event?: { type?: string; data?: Record<string, unknown> };
}

/**
 * The one way in which a task changes. Applies the edits, derives the fields anew, journals the difference, marks the
 * tasks stale, and passes a closing or reopening on to the tasks that wait for them. At most one change for each task.
 */
export async function updateTasks(context: Context, changes: TaskChange[]): Promise<void> {
  if (!changes.length) return;
  const { sql } = context;
  const ids = changes.map(({ id }) => id);
  const [stored, inputs, team] = await Promise.all([
    lockRows(context, ids),
    loadInputs(context, ids),
    loadTeam(context),
  ]);

  const outcomes = changes.flatMap((change) => {
    const [before, input] = [stored.get(change.id), inputs.get(change.id)];
    if (!input || !(before || change.create)) return [];
    const task = derivedRow(context, team, { ...(before ?? blankTask(context, change)), ...input }, change);
    const happening = happeningOf(before, task, change);
    return [{ before, task: { ...task, version: task.version + (happening ? 1 : 0) }, happening }];
  });

  const created = outcomes.filter(({ before }) => !before).map(({ task }) => task);
  const changed = outcomes.filter(({ before, task }) => before && !isEqual(before, task)).map(({ task }) => task);
  const turned = outcomes
    .filter(({ before, task }) => !before?.closed_at !== !task.closed_at)
    .map(({ task }) => task.id);
  await Promise.all([
    insertRows(sql, "tasks", created),
    updateRows(sql, "tasks", changed),
    record(
      context,
      outcomes.flatMap(({ happening }) => happening ?? []),
    ),
    markStale(context, ids),
  ]);
  if (!turned.length) return;
  const waiting = await sql<{ id: number }[]>`
    select distinct task as id from links where other = any(${turned}) and kind = 'depends'`;
  await updateTasks({ ...context, actor: null }, waiting);
}

/** The context's run, or else the next, will audit, score and plan these tasks. */
export async function markStale({ sql, run }: Context, ids: number[]): Promise<void> {
  if (ids.length) await sql`insert into stale (run_id, task_ids) values (${run?.id ?? null}, ${ids})`;
}

async function lockRows({ sql }: Context, ids: number[]): Promise<Map<number, TaskRow>> {
  const rows = await sql<TaskRow[]>`select * from tasks where id = any(${ids}) order by id for update`;
  return new Map(rows.map((row) => [row.id, row]));
}

interface Inputs {
  candidates: Candidate[];
  blocked: boolean;
}

async function loadInputs({ sql }: Context, ids: number[]): Promise<Map<number, Inputs>> {
  const rows = await sql<(Inputs & { id: number })[]>`
    select id, candidates, cardinality(${openPrerequisites(sql)}) > 0 as blocked
    from (select task_id as id, json_agg(data) as candidates from candidates where task_id = any(${ids}) group by 1) tasks`;
  return new Map(rows.map(({ id, ...inputs }) => [id, inputs]));
}

type Underived = OwnFields & Pick<TaskRow, "id" | "version" | "score" | "created_at" | "closed_at">;

function blankTask({ now }: Context, { id, create }: TaskChange): Underived {
  const unset = { closed_at: null, touched_at: null, start_at: null, holder: null };
  return {
    id,
    owner: create?.owner ?? null,
    version: 0,
    score: 0,
    failures: 0,
    created_at: now,
    overrides: {},
    ...unset,
  };
}

function derivedRow({ now }: Context, team: Team, stored: Underived & Inputs, { edit }: TaskChange): TaskRow {
  const task = { ...stored, ...edit?.(stored) };
  const { lead, ...fields } = deriveTask(
    { ...task, held: task.holder !== null },
    { now, zone: team.settings.zone, directory: team.directory },
  );
  const closed = isClosed(fields.status);
  return {
    ...omit(task, ["candidates", "blocked"]),
    ...fields,
    description: task.overrides.description ?? passageOf(lead),
    lead_signal: lead.signal,
    tracker: trackerOf(task.candidates),
    closed_at: closed ? (task.closed_at ?? now) : null,
    holder: closed ? null : task.holder,
  };
}

const HEADLINE = ["title", "status", "type", "urgency", "assignee"] as const;
const JOURNALED = [
  ...HEADLINE,
  ...(["description", "kind", "due", "estimate_minutes", "labels", "tier", "waiting_on", "probably_done"] as const),
  ...(["notice", "owner", "start_at", "holder", "failures"] as const),
];

function happeningOf(before: TaskRow | undefined, task: TaskRow, { event }: TaskChange): Happening | undefined {
  const about = { task_id: task.id, owner: task.owner };
  if (!before) return { type: "task.created", ...about, data: { ...pick(task, HEADLINE), ...event?.data } };
  const fields = JOURNALED.filter((field) => !isEqual(before[field], task[field]));
  if (!event && !fields.length && isEqual(before.overrides, task.overrides)) return undefined;
  const changes = Object.fromEntries(fields.map((field) => [field, { from: before[field], to: task[field] }]));
  return { type: event?.type ?? typeOfChange(before, task), ...about, data: { changes, ...event?.data } };
}

function typeOfChange(before: TaskRow, task: TaskRow): string {
  if (task.status !== before.status && task.closed_at) return `task.${task.status}`;
  return before.closed_at && !task.closed_at ? "task.reopened" : "task.updated";
}
