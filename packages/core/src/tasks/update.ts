import { closingTime, effectiveCandidates } from "@muster/agents/derive/candidates";
import { deriveTask } from "@muster/agents/derive/derive";
import { detailsOf, subjectsOf, trackerOf } from "@muster/agents/fuse/board";
import { passageOf } from "@muster/agents/task-text";
import { type Instant, isClosed, type Overrides, type TaskFields } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import type { TaskInputs } from "@muster/store/queries/tasks";
import { isEqual, pick, uniq } from "es-toolkit";
import { indexTasks } from "../indexing.ts";
import { type NewEvent, record } from "../journal/journal.ts";
import { type Context, type SystemContext, transact } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { loadTeam, type Team } from "../team.ts";
import { offeredTo, renewedLease } from "./lease.ts";
import { NOTHING_SET, OWN_FIELDS, type OwnFields, UNHELD } from "./own-fields.ts";

// No other file writes the rows of `tasks`.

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
  const { store } = asSystem(context);
  const ids = changes.map(({ id }) => id);
  const stored = new Map((await store.tasks.lockRows(ids)).map((task) => [task.id, task]));
  const [loaded, team] = await Promise.all([store.tasks.inputs(uniq(ids)), loadTeam(context)]);
  const inputs = new Map(loaded.map(({ id, ...input }) => [id, input]));

  const outcomes = changes.flatMap((change) => {
    const [before, input] = [stored.get(change.id), inputs.get(change.id)];
    if (!input || !(before || change.create)) return [];
    const own = before ?? blankTask(context, change);
    const task = derivedRow(context, team, { ...own, ...pick(change.edit?.(own) ?? {}, OWN_FIELDS) }, input);
    const event = eventOf(before, task, change);
    return [{ before, task: { ...task, version: task.version + (event ? 1 : 0) }, event, comments: input.comments }];
  });

  const created = outcomes.filter(({ before }) => !before).map(({ task }) => task);
  const changed = outcomes.filter(({ before, task }) => before && !isEqual(before, task)).map(({ task }) => task);
  const closedOrReopened = outcomes
    .filter(({ before, task }) => !before?.closed_at !== !task.closed_at)
    .map(({ task }) => task.id);
  const events = outcomes.flatMap(({ event }) => event ?? []);
  await Promise.all([
    store.tasks.insert(created),
    store.tasks.update(changed),
    record(context, events),
    indexTasks(context, outcomes, [...stored.keys()]),
    markStale(context, ids),
  ]);
  if (closedOrReopened.length)
    await updateTasks({ ...context, actor: null }, await store.links.dependentsOf(closedOrReopened));
}

/** The context's run, or else the next, will audit, score and plan these tasks. */
export async function markStale(context: Context, ids: number[]): Promise<void> {
  if (ids.length) await asSystem(context).store.tasks.markStale(context.run?.id, ids, !context.run);
}

const CLOCK_BATCH = 500;

/** Brings up to date the tasks whose fields or score the passing of time has changed. */
export async function followClock(context: SystemContext): Promise<void> {
  for (let more = true; more; ) {
    more = await transact(context, async (inTransaction) => {
      const { store, now } = inTransaction;
      const due = await store.tasks.changedByClock(now, CLOCK_BATCH);
      await updateTasks(inTransaction, due);
      const rescore = await store.scores.takeChangedByClock(now, CLOCK_BATCH);
      await markStale(inTransaction, rescore);
      return due.length === CLOCK_BATCH || rescore.length === CLOCK_BATCH;
    });
  }
}

/** Agents forget heartbeats, so whatever the holder does with its task is one. Returns the lease's end. */
export async function renewLease(context: Context, task: TaskRow): Promise<Instant | null> {
  const end = renewedLease(context, task);
  if (end) await asSystem(context).store.tasks.extendLeaseIfHeld(task.id, task.claim_token, end);
  return end ?? task.lease_until;
}

/** Sets what nothing is derived from, with no event and no new version. All rows name the same fields. */
export async function setUnjournaled(
  { store }: SystemContext,
  rows: ({ id: number } & Partial<Pick<TaskRow, "score" | "parent" | "subjects" | "details">>)[],
): Promise<void> {
  await store.tasks.update(rows);
}

/** For a merge. Returns the subtasks. */
export function moveSubtasks({ store }: SystemContext, from: number, into: number): Promise<number[]> {
  return store.tasks.moveSubtasks(from, into);
}

/** Their comments, links and judgements go with them, and their subtasks lose their parent. The caller journals it. */
export function deleteTasks(context: Context, ids: number[]): Promise<{ task_id: number; owner: string | null }[]> {
  return asSystem(context).store.tasks.delete(ids);
}

/** Puts back the row of a merged task, which the caller then updates. */
export async function restoreTask({ store }: SystemContext, task: TaskRow): Promise<void> {
  await store.tasks.insert([task]);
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

function derivedRow({ now }: Context, team: Team, task: Underived, inputs: TaskInputs): TaskRow {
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
    closed_at: closed ? (task.closed_at ?? closedAtSource(task, inputs, now)) : null,
  };
  return { ...row, offered_to: offeredTo(row, inputs) };
}

/** An item that was closed before Muster heard of it keeps its own time. */
function closedAtSource({ overrides, owner }: Underived, { candidates }: TaskInputs, now: Instant): Instant {
  return overrides.status ? now : closingTime(effectiveCandidates({ candidates, owner }), now);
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
  const isShared = before.owner !== task.owner;
  const fields = JOURNALED.filter((field) => (isShared ? field === "owner" : !isEqual(before[field], task[field])));
  if (!event && !fields.length && isEqual(before.overrides, task.overrides)) return undefined;
  const changes = Object.fromEntries(fields.map((field) => [field, { from: before[field], to: task[field] }]));
  return { type: event?.type ?? typeOfChange(before, task), ...about, data: { changes, ...event?.data } };
}

function typeOfChange(before: TaskRow, task: TaskRow): string {
  if (task.status !== before.status && task.closed_at) return `task.${task.status}`;
  return before.closed_at && !task.closed_at ? "task.reopened" : "task.updated";
}
