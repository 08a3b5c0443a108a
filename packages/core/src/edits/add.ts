import { randomUUID } from "node:crypto";
import { MusterError, type Signal } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import type { NewTask } from "@muster/schema/operations/task-fields";
import { difference, isUndefined, omitBy } from "es-toolkit";
import { triageAtOnce } from "../fusion/at-once.ts";
import type { Call } from "../runtime/call.ts";
import { lockTask } from "../tasks/find.ts";
import { released, requireAuthority } from "../tasks/lease.ts";
import { loadTeam } from "../team.ts";
import { addLink, changeTask, recordUndo, requireOpen } from "./change.ts";
import { readEdit, requireSeenBy } from "./edit.ts";

/** What the member says is the signal's word and no override, so a later merge can still raise the urgency. */
function signalOf({ actor, now }: Call, task: NewTask): Signal {
  const { title = "", text, description, urgency, type, labels } = task;
  return {
    ...{ source: "muster", id: randomUUID(), kind: "note", state: "open", at: now, author: actor, capture: {} },
    ...{ title, body: [text, description].filter(Boolean).join("\n\n"), urgency, type, labels },
    assignee: task.assignee ?? undefined,
    due: task.due ?? undefined,
    estimate_minutes: task.estimate_minutes ?? undefined,
  };
}

/** Returns the new task's id. A subtask is as private as its parent, which waits for it. */
export async function addTask(call: Call, given: NewTask): Promise<number> {
  if (!given.title && !given.text) throw new MusterError("invalid", "title: is needed, or else text.");
  const task = readEdit(call, await loadTeam(call), given);
  // Both would be taken anyway, but only after the rows of other tasks.
  if (task.parent ?? task.blocked_by ?? task.discovered_from) await call.store.locks.fusionAndLinks();
  const parent = task.parent === undefined ? undefined : await lockTask(call, task.parent);
  if (parent) requireSeenBy(parent, task.assignee);
  const { title, status, kind, pinned, skills = [], start_at = null } = task;
  const none = (value: unknown): null | undefined => (value === null ? null : undefined);
  const overrides = { title, status, kind, pinned, assignee: none(task.assignee), due: none(task.due) };
  const own = {
    overrides: omitBy(overrides, isUndefined),
    skills,
    start_at,
    created_by: call.actor,
    parent: parent?.id ?? null,
  };
  const id = (await triageAtOnce(call, { ...signalOf(call, task), private: Boolean(parent?.owner) }, own)) as number;
  await recordUndo(call, id, [{ did: "add" }]);

  const added = await lockTask(call, id);
  if (parent) await addLink(call, parent, added, "depends");
  for (const other of task.blocked_by ?? []) await addLink(call, added, await lockTask(call, other), "depends");
  if (task.discovered_from !== undefined) {
    await addLink(call, added, await lockTask(call, task.discovered_from), "discovered_from");
  }
  return id;
}

/** The subtasks take over the task's urgency, deadline and prerequisites. Its claim and its failures end. */
export async function splitTask(call: Call, { id, subtasks }: Parsed<"task_plan">): Promise<number[]> {
  await call.store.locks.fusionAndLinks();
  const task = await lockTask(call, id);
  requireOpen(task);
  if (task.holder !== null) requireAuthority(call, task);
  const prerequisites = difference(task.blocked_by, await call.store.tasks.subtasksOf(task.id));
  const inherited = { parent: task.id, urgency: task.urgency, due: task.due ?? undefined, skills: task.skills };
  const ids: number[] = [];
  for (const { after = [], ...subtask } of subtasks) {
    if (after.some((place) => place > ids.length)) {
      const message = `subtasks.${ids.length}.after: can name only subtasks before it; 1 is the first.`;
      throw new MusterError("invalid", message);
    }
    const blocked_by = [...prerequisites, ...after.map((place) => ids[place - 1] as number)];
    ids.push(await addTask(call, { ...inherited, ...subtask, blocked_by }));
  }
  await changeTask(call, task, { ...released(call, task), failures: 0 });
  return ids;
}
