import { deriveTask } from "@muster/agents/derive/derive";
import { detailsOf, subjectsOf, trackerOf } from "@muster/agents/fuse/board";
import { passageOf } from "@muster/agents/task-text";
import { type Candidate, isClosed, type Overrides, type TaskFields } from "@muster/schema";
import type { MergedParts, TaskRow } from "@muster/schema/tables/tasks";
import { isEqual, pick, uniq } from "es-toolkit";
import { withoutRepeats } from "../fusion/repeats.ts";
import { indexTasks } from "../indexing.ts";
import { type NewEvent, record } from "../journal/journal.ts";
import { insertRows, updateRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { loadTeam, type Team } from "../team.ts";
import { openPrerequisites } from "./find.ts";
import { offeredTo } from "./lease.ts";
import { NOTHING_SET, OWN_FIELDS, type OwnFields, UNHELD } from "./own-fields.ts";

export interface TaskChange {
  id: number;
  /** For a task that does not exist yet. */
  create?: Partial<OwnFields>;
  /** Sees the task under its lock. */
  edit?: (task: OwnFields & Partial<TaskFields>) => Partial<OwnFields>;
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
    const task = derivedRow(context, team, before ?? blankTask(context, change), input, change);
    const happening = eventOf(before, task, change);
    return [
      { before, task: { ...task, version: task.version + (happening ? 1 : 0) }, happening, comments: input.comments },
    ];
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
    indexTasks(context, outcomes, [...stored.keys()]),
    markStale(context, ids),
  ]);
  if (!turned.length) return;
  const waiting = await sql<{ id: number }[]>`
    select distinct task as id from links where other = any(${turned}) and kind = 'depends'`;
  await updateTasks({ ...context, actor: null }, waiting);
}

/** The context's run, or else the next, will audit, score and plan these tasks. */
export async function markStale({ sql, run }: Context, ids: number[]): Promise<void> {
  if (ids.length) await sql`insert into stale (run_id, task_ids, movable) values (${run?.id ?? null}, ${ids}, ${!run})`;
}

async function lockRows({ sql }: Context, ids: number[]): Promise<Map<number, TaskRow>> {
  const rows = await sql<TaskRow[]>`select * from tasks where id = any(${ids}) order by id for update`;
  return new Map(rows.map((row) => [row.id, row]));
}

interface Inputs {
  candidates: Candidate[];
  merged_by_hand: MergedParts["candidates"];
  blocked: boolean;
  comments: string[];
}

async function loadInputs({ sql }: Context, ids: number[]): Promise<Map<number, Inputs>> {
  const isAsOpenAsItsTask = sql`owner is not distinct from (select owner from tasks own where own.id = task_id)`;
  const rows = await sql<(Inputs & { id: number })[]>`
    select id, candidates, cardinality(${openPrerequisites(sql)}) > 0 as blocked,
      to_json(array(
        select json_array_elements(parts -> 'candidates') from merges
        where survivor = tasks.id and parts ->> 'by_hand' = 'true')) as merged_by_hand,
      array(select text from comments where task_id = tasks.id and ${isAsOpenAsItsTask} order by id) as comments
    from (
      select id, json_agg(data) as candidates from unnest(${uniq(ids)}::int[]) id, lateral ${withoutRepeats(sql, sql`id`)} held
      group by id) tasks`;
  return new Map(rows.map(({ id, ...inputs }) => [id, inputs]));
}

type Underived = OwnFields & Pick<TaskRow, "id" | "version" | "score" | "created_at" | "closed_at">;

function blankTask({ now }: Context, { id, create }: TaskChange): Underived {
  return { id, version: 0, score: 0, created_at: now, closed_at: null, ...NOTHING_SET, ...create };
}

/** Whatever open status a member gave it, a held task is under way. */
function withClaim({ overrides, holder }: OwnFields): Overrides {
  const isUnderWay = holder !== null && overrides.status && !isClosed(overrides.status);
  return isUnderWay ? { ...overrides, status: "in_progress" } : overrides;
}

function derivedRow({ now }: Context, team: Team, stored: Underived, inputs: Inputs, { edit }: TaskChange): TaskRow {
  const task = { ...stored, ...pick(edit?.(stored) ?? {}, OWN_FIELDS) };
  const { lead, ...fields } = deriveTask(
    { ...task, ...inputs, overrides: withClaim(task), held: task.holder !== null },
    { now, zone: team.settings.zone, directory: team.directory },
  );
  const closed = isClosed(fields.status);
  const row = {
    ...task,
    ...fields,
    ...(closed && { ...UNHELD, failures: 0 }),
    description: task.overrides.description ?? passageOf(lead),
    lead_signal: lead.signal,
    tracker: trackerOf(inputs.candidates),
    subjects: subjectsOf(inputs.candidates),
    details: detailsOf(inputs.candidates),
    closed_at: closed ? (task.closed_at ?? now) : null,
  };
  return { ...row, offered_to: offeredTo(row, inputs) };
}

const HEADLINE = ["title", "status", "type", "urgency", "assignee"] as const;
const JOURNALED = [
  ...HEADLINE,
  ...(["description", "kind", "due", "estimate_minutes", "labels", "tier", "waiting_on", "probably_done"] as const),
  ...(["notice", "owner", "start_at", "holder", "failures", "skills"] as const),
];

function eventOf(before: TaskRow | undefined, task: TaskRow, { event }: TaskChange): NewEvent | undefined {
  const about = { task_id: task.id, owner: task.owner };
  if (!before) return { type: "task.created", ...about, data: { ...pick(task, HEADLINE), ...event?.data } };
  // What a task was before it was shared is its owner's to know.
  const fields =
    before.owner !== task.owner
      ? (["owner"] as const)
      : JOURNALED.filter((field) => !isEqual(before[field], task[field]));
  if (!event && !fields.length && isEqual(before.overrides, task.overrides)) return undefined;
  const changes = Object.fromEntries(fields.map((field) => [field, { from: before[field], to: task[field] }]));
  return { type: event?.type ?? typeOfChange(before, task), ...about, data: { changes, ...event?.data } };
}

function typeOfChange(before: TaskRow, task: TaskRow): string {
  if (task.status !== before.status && task.closed_at) return `task.${task.status}`;
  return before.closed_at && !task.closed_at ? "task.reopened" : "task.updated";
}
