import { requireMember } from "@muster/agents/directory";
import { MusterError, taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { UndoEntry, UndoRow } from "@muster/schema/tables/undo";
import { lock } from "../legacy-sql.ts";
import { type Call, requirePerson, unlessRefused } from "../runtime/call.ts";
import { type FoundTask, lockTask } from "../tasks/find.ts";
import { released, requireSay } from "../tasks/lease.ts";
import { readTime } from "../tasks/times.ts";
import { type Setting, stillStands, takenBack } from "../tasks/undo-log.ts";
import { type TaskChange, updateTasks } from "../tasks/update.ts";
import { loadTeam } from "../team.ts";
import { requireUnblocked } from "./change.ts";
import { closeTask } from "./edit.ts";
import { takeBackGoal } from "./goals.ts";
import { addLink, removeLink } from "./links.ts";
import { mergeByHand } from "./merge.ts";
import { reinstateTask } from "./unmerge.ts";

export function describe(deed: UndoEntry): string {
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
export async function reverse(call: Call, row: UndoRow): Promise<void> {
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
async function requireUntouched({ sql }: Call, { id, task_id, actor }: UndoRow, field?: string): Promise<void> {
  const [later] = await sql<{ actor: string }[]>`
    select actor from deeds where task_id = ${task_id} and id > ${id} and actor <> ${actor}
    ${field === undefined ? sql`` : sql`and deed ->> 'field' = ${field}`} limit 1`;
  if (later) throw changedSince(`${later.actor} has changed it since.`);
}

async function unset(call: Call, task: FoundTask, row: UndoRow, setting: Setting): Promise<void> {
  await requireUntouched(call, row, setting.field);
  if (!stillStands(task, setting)) throw changedSince("It has changed since.");
  if (setting.field === "status" && (setting.from === "done" || setting.from === "dismissed")) {
    requireSay(call, task);
    requireUnblocked(task);
  }
  await apply(call, task, (own) => takenBack(own, setting));
}

function lastStep({ sql, actor }: Call): Promise<UndoRow[]> {
  return sql<UndoRow[]>`
    select * from deeds where actor = ${actor}
      and (at, step) = (select at, step from deeds where actor = ${actor} order by at desc, id desc limit 1)
    order by id desc`;
}

async function deedsSince(call: Call, name: string, since: string): Promise<UndoRow[]> {
  const team = await loadTeam(call);
  const member = requireMember(team, name);
  if (member.name !== call.actor) {
    requirePerson(call, "take back what another did");
    if (member.kind !== "agent")
      throw new MusterError("forbidden", `${member.name} is a person, and can undo for themselves.`);
  }
  const from = readTime(since, { now: call.now, zone: team.settings.zone }, "back");
  return call.sql<UndoRow[]>`select * from deeds where actor = ${member.name} and at >= ${from} order by id desc`;
}

/** Each deed is tried once, the latest first, so that another undo goes further back. */
export async function undo(call: Call, { actor, since }: Parsed<"undo">): Promise<Output<"undo">> {
  const { sql } = call;
  if (actor && !since) throw new MusterError("invalid", "since: say from when, such as 2h, to undo what another did.");
  await lock(sql, "fusion");
  const deeds = await (since ? deedsSince(call, actor ?? call.actor, since) : lastStep(call));
  const outcome: Output<"undo"> = { undone: [], kept: [] };
  for (const row of deeds) {
    const refusal = await unlessRefused(call, (part) => reverse(part, row));
    const entry = { task_id: taskKey(row.task_id), what: describe(row.deed) };
    // Neither a claim that is over nor a task that the caller cannot see is worth a line.
    if (refusal && (refusal.code === "not_found" || (since && row.deed.did === "claim"))) continue;
    if (!refusal) outcome.undone.push(entry);
    else outcome.kept.push({ ...entry, why: refusal.message });
  }
  // An undo is no deed of its own.
  await sql`
    delete from deeds where id = any(${deeds.map(({ id }) => id)}::bigint[])
      or (actor = ${call.actor} and at = ${call.now} and step = pg_current_xact_id()::text::bigint)`;
  return outcome;
}
