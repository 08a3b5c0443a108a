import { MusterError, taskKey } from "@muster/schema";
import type { Deed, DeedRow } from "@muster/schema/tables/undo";
import { released, requireSay } from "../claims/lease.ts";
import { takeBackGoal } from "../goals/link.ts";
import type { Call } from "../operations/call.ts";
import { requireUnblocked } from "../tasks/change.ts";
import { closeTask } from "../tasks/edit.ts";
import { type FoundTask, lockTask } from "../tasks/find.ts";
import { addLink, removeLink } from "../tasks/links.ts";
import { mergeByHand } from "../tasks/merging.ts";
import { reinstateTask } from "../tasks/reinstate.ts";
import { type TaskChange, updateTasks } from "../tasks/update.ts";
import { type Setting, stillStands, takenBack } from "./settings.ts";

export function describe(deed: Deed): string {
  switch (deed.did) {
    case "set":
      return `the change of ${deed.field}`;
    case "link":
    case "unlink":
      return `${deed.did === "link" ? "the" : "removing the"} "${deed.link.kind}" link to ${taskKey(deed.link.other)}`;
    case "merge":
    case "unmerge":
      return `the ${deed.did} with ${taskKey(deed.into)}`;
    case "goal":
      return "the change of goal";
    case "add":
      return "adding it";
    default:
      return `the ${deed.did}`;
  }
}

/** Takes one deed back, or throws the reason why it stands. */
export async function reverse(call: Call, row: DeedRow): Promise<void> {
  const { deed, task_id } = row;
  if (deed.did === "merge") return void (await reinstateTask(call, task_id, { apart: false }));
  if (deed.did === "unmerge") return void (await mergeByHand(call, task_id, deed.into));
  const task = await lockTask(call, task_id);
  if (task.id !== task_id) throw changedSince(`It is now part of ${taskKey(task.id)}.`);
  switch (deed.did) {
    case "set":
      return unset(call, task, row, deed);
    case "link":
      return removeLink(call, task, await lockTask(call, deed.link.other), deed.link.kind);
    case "unlink":
      return addLink(call, task, await lockTask(call, deed.link.other), deed.link.kind);
    case "goal":
      return takeBackGoal(call, task.id, deed);
    case "comment":
      await call.sql`delete from comments where id = ${deed.comment}`;
      return apply(call, task);
    case "claim":
      if (task.holder !== row.actor) throw changedSince("It has ended already.");
      return apply(call, task, (own) => released(call, own));
    case "add":
      await requireUntouched(call, row);
      return closeTask(call, task, "dismissed");
  }
}

function changedSince(why: string): MusterError {
  return new MusterError("conflict", why);
}

function apply(call: Call, { id }: FoundTask, edit?: TaskChange["edit"]): Promise<void> {
  return updateTasks(call, [{ id, edit, event: { data: { undo: true } } }]);
}

/** Nobody else has since changed this field, or with none given, done anything to the task. */
async function requireUntouched({ sql }: Call, { id, task_id, actor }: DeedRow, field?: string): Promise<void> {
  const [later] = await sql<{ actor: string }[]>`
    select actor from deeds where task_id = ${task_id} and id > ${id} and actor <> ${actor}
    ${field === undefined ? sql`` : sql`and deed ->> 'field' = ${field}`} limit 1`;
  if (later) throw changedSince(`${later.actor} has changed it since.`);
}

async function unset(call: Call, task: FoundTask, row: DeedRow, setting: Setting): Promise<void> {
  await requireUntouched(call, row, setting.field);
  if (!stillStands(task, setting)) throw changedSince("It has changed since.");
  if (setting.field === "status" && (setting.from === "done" || setting.from === "dismissed")) {
    requireSay(call, task);
    requireUnblocked(task);
  }
  await apply(call, task, (own) => takenBack(own, setting));
}
