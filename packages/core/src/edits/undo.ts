import { requireMember } from "@muster/agents/directory";
import { MusterError, taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { UndoEntry, UndoRow } from "@muster/schema/tables";
import { intersectionBy } from "es-toolkit";
import { type Call, requirePerson, unlessRefused } from "../runtime/call.ts";
import { type FoundTask, lockTask } from "../tasks/find.ts";
import { released, requireAuthority } from "../tasks/lease.ts";
import { type Setting, stillStands, takenBack } from "../tasks/own-fields.ts";
import { readTime } from "../tasks/times.ts";
import { type TaskChange, updateTasks } from "../tasks/update.ts";
import { loadTeam } from "../team.ts";
import { addLink, removeLink, requireUnblocked } from "./change.ts";
import { editTask } from "./edit.ts";
import { takeBackGoal } from "./goals.ts";
import { mergeByHand, reinstateTask } from "./merge.ts";

function describe(entry: UndoEntry): string {
  switch (entry.did) {
    case "set":
      return `the change of ${entry.field}`;
    case "link":
    case "unlink":
      return `${entry.did === "link" ? "the" : "removing the"} "${entry.link.kind}" link to ${taskKey(entry.link.other)}`;
    case "merge":
    case "unmerge":
      return `the ${entry.did} with ${taskKey(entry.into)}`;
    case "goal":
      return "the change of goal";
    case "add":
      return "adding it";
    default:
      return `the ${entry.did}`;
  }
}

/** Takes one entry back, or throws the reason why it stands. */
async function reverse(call: Call, row: UndoRow): Promise<void> {
  const { deed: entry, task_id } = row;
  if (entry.did === "merge") return void (await reinstateTask(call, task_id, { apart: false }));
  if (entry.did === "unmerge") return void (await mergeByHand(call, task_id, entry.into));
  const task = await lockTask(call, task_id);
  if (task.id !== task_id) throw new MusterError("conflict", `It is now part of ${taskKey(task.id)}.`);
  switch (entry.did) {
    case "set":
      return unset(call, task, row, entry);
    case "link":
      return removeLink(call, task, await lockTask(call, entry.link.other), entry.link.kind);
    case "unlink":
      return addLink(call, task, await lockTask(call, entry.link.other), entry.link.kind);
    case "goal":
      return takeBackGoal(call, task.id, entry);
    case "comment":
      await call.store.comments.delete(entry.comment);
      return apply(call, task);
    case "claim":
      if (task.holder !== row.actor) throw new MusterError("conflict", "It has ended already.");
      return apply(call, task, (own) => released(call, own));
    case "add":
      await requireUntouched(call, row);
      return editTask(call, task, { status: "dismissed" });
  }
}

function apply(call: Call, { id }: FoundTask, edit?: TaskChange["edit"]): Promise<void> {
  return updateTasks(call, [{ id, edit, event: { data: { undo: true } } }]);
}

/** Nobody else has since changed this field, or with none given, done anything to the task. */
async function requireUntouched({ store }: Call, { id, task_id, actor }: UndoRow, field?: string): Promise<void> {
  const later = await store.undo.laterByAnother(id, task_id, actor, field);
  if (later) throw new MusterError("conflict", `${later.actor} has changed it since.`);
}

async function unset(call: Call, task: FoundTask, row: UndoRow, setting: Setting): Promise<void> {
  await requireUntouched(call, row, setting.field);
  if (!stillStands(task, setting)) throw new MusterError("conflict", "It has changed since.");
  if (setting.field === "status" && (setting.from === "done" || setting.from === "dismissed")) {
    requireAuthority(call, task);
    requireUnblocked(task);
  }
  await apply(call, task, (own) => takenBack(own, setting));
}

/** The entries to take back, the latest first, with all the locks that this needs. */
async function lockEntries(call: Call, { actor = call.actor, since }: Parsed<"undo">): Promise<UndoRow[]> {
  const { store, now } = call;
  const team = await loadTeam(call);
  const { name, kind } = requireMember(team, actor);
  if (name !== call.actor) {
    requirePerson(call, "take back what another did");
    if (kind !== "agent") throw new MusterError("forbidden", `${name} is a person, and can undo for themselves.`);
  }
  const from = since && readTime(since, { now, zone: team.settings.zone }, "back");
  const read = (): Promise<UndoRow[]> => (from ? store.undo.since(name, from) : store.undo.lastStep(name));
  await store.locks.undo(name);
  const rows = await read();
  const links = rows.flatMap(({ deed: entry }) => ("link" in entry ? entry.link : []));
  const isFusion = rows.some(({ deed: entry }) => "into" in entry) || links.some((link) => link.kind === "apart");
  if (isFusion) await store.locks.fusion();
  if (isFusion || links.length) await store.locks.links();
  await store.tasks.lock([...rows.map(({ task_id }) => task_id), ...links.map(({ other }) => other)]);
  // Sharing or forgetting may have deleted some while we waited.
  return intersectionBy(rows, await read(), ({ id }) => id);
}

/** Each entry is tried once, so that another undo goes further back. */
export async function undo(call: Call, { actor, since }: Parsed<"undo">): Promise<Output<"undo">> {
  if (actor && !since) throw new MusterError("invalid", "since: say from when, such as 2h, to undo what another did.");
  const rows = await lockEntries(call, { actor, since });
  const outcome: Output<"undo"> = { undone: [], kept: [] };
  for (const row of rows) {
    const refusal = await unlessRefused(call, (part) => reverse(part, row));
    const line = { task_id: taskKey(row.task_id), what: describe(row.deed) };
    // Neither a claim that is over nor a task that the caller cannot see is worth a line.
    if (refusal && (refusal.code === "not_found" || (since && row.deed.did === "claim"))) continue;
    if (!refusal) outcome.undone.push(line);
    else outcome.kept.push({ ...line, why: refusal.message });
  }
  // An undo cannot itself be undone.
  const ids = rows.map(({ id }) => id);
  await call.store.undo.deleteWithThisStep(ids, call.actor, call.now);
  return outcome;
}
