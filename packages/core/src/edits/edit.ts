import { isClosed, MusterError, type Overrides, type Status, taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { TaskEdit } from "@muster/schema/operations/task-fields";
import { difference, isUndefined, omitBy, uniq } from "es-toolkit";
import { listTasks } from "../queue/view.ts";
import { type Call, unlessRefused } from "../runtime/call.ts";
import { type FoundTask, lockTask } from "../tasks/find.ts";
import { released, requireAuthority } from "../tasks/lease.ts";
import { type OwnFields, overriding } from "../tasks/own-fields.ts";
import { readDue, readTime } from "../tasks/times.ts";
import { loadTeam, readAssignee, type Team } from "../team.ts";
import { changeTask, requireOpen, requireUnblocked } from "./change.ts";

/** An edit in the store's terms: members by name, times as instants, and nothing that was not given. */
export function readEdit<Edit extends TaskEdit>(call: Call, team: Team, edit: Edit): Edit {
  const { assignee, due, start_at, skills } = edit;
  const clock = { now: call.now, zone: team.settings.zone };
  const read = {
    assignee: assignee && readAssignee(call, team, assignee),
    due: due && readDue(due, clock),
    start_at: start_at && readTime(start_at, clock),
    skills: skills && uniq(skills.map((skill) => skill.toLowerCase())),
  };
  return omitBy({ ...edit, ...read }, isUndefined) as Edit;
}

function labelChanges(task: FoundTask, { labels, add_labels = [], remove_labels = [] }: TaskEdit): Overrides {
  const added = [...difference(labels ?? [], task.labels), ...add_labels];
  const removed = [...(labels ? difference(task.labels, labels) : []), ...remove_labels];
  const changes = [...removed.map((label) => [label, false]), ...added.map((label) => [label, true])];
  return changes.length ? { labels: { ...task.overrides.labels, ...Object.fromEntries(changes) } } : {};
}

export function requireSeenBy({ id, owner }: FoundTask, assignee: string | null | undefined): void {
  if (owner === null || !assignee || assignee === owner) return;
  throw new MusterError("conflict", `${taskKey(id)} is private, so ${assignee} could not see it. Share it first.`);
}

function requireMayClose(call: Call, task: FoundTask, status: Status, token?: string): void {
  requireAuthority(call, task, token);
  if (task.status === status) return;
  if (call.caller.kind === "agent") requireOpen(task);
  requireUnblocked(task);
}

/** What a new status or assignee does to the claim and to the count of failures. */
function handover(call: Call, task: FoundTask, { status, assignee }: TaskEdit, token?: string): Partial<OwnFields> {
  if (status && isClosed(status)) requireMayClose(call, task, status, token);
  const isReassigned = assignee !== undefined && assignee !== task.assignee;
  const isSetBack = status !== undefined && status !== "in_progress" && !isClosed(status);
  const endsClaim = task.holder !== null && (isSetBack || (isReassigned && assignee !== task.holder));
  if (endsClaim) requireAuthority(call, task, token);
  return { ...(endsClaim && released(call, task)), ...(isReassigned && { failures: 0 }) };
}

/** Applies an edit, in one event, to a task that the caller has locked. */
export async function editTask(call: Call, task: FoundTask, given: TaskEdit, token?: string): Promise<void> {
  const edit = readEdit(call, await loadTeam(call), given);
  const { labels, add_labels, remove_labels, skills = task.skills, start_at = task.start_at, ...fields } = edit;
  requireSeenBy(task, fields.assignee);
  if (task.kind === "scout" && fields.kind === "ship") requireOpen(task);
  const handed = { ...task, ...handover(call, task, edit, token) };
  await changeTask(call, task, {
    ...handed,
    ...overriding(handed, { ...fields, ...labelChanges(task, edit) }),
    skills,
    start_at,
  });
}

export async function editMany(
  call: Call,
  { ids, ...edit }: Parsed<"task_edit_many">,
): Promise<Output<"task_edit_many">> {
  const edited: number[] = [];
  const refusals = new Map<number, MusterError>();
  const attempt = async (id: number): Promise<void> => {
    const refusal = await unlessRefused(call, async (part) => {
      const task = await lockTask(part, id);
      await editTask(part, task, edit);
      edited.push(task.id);
    });
    if (refusal) refusals.set(id, refusal);
    else refusals.delete(id);
  };
  // Closing one task may unblock another that was refused before it.
  let pending = uniq(ids).sort((a, b) => a - b);
  while (pending.length) {
    const before = edited.length;
    for (const id of pending) await attempt(id);
    pending = edited.length > before ? pending.filter((id) => refusals.get(id)?.code === "blocked").reverse() : [];
  }
  const { items } = await listTasks(call, { field: "id", ids: edited }, { limit: ids.length });
  return { items, refused: [...refusals].map(([id, { code, message }]) => ({ id: taskKey(id), code, message })) };
}
