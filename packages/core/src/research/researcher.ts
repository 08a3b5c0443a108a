import { sourceList } from "@muster/agents/research/markdown";
import { MODEL_AWAY } from "@muster/agents/research/safety/gate";
import { after, MINUTE, RESEARCHER, type Result, runKey } from "@muster/schema";
import { LONGEST_QUESTION } from "@muster/schema/operations/research";
import type { TaskRow } from "@muster/schema/tables";
import { failTask } from "../claims/failure.ts";
import { claimHandlers } from "../claims/handlers.ts";
import { addComment, changeTask } from "../edits/change.ts";
import { memberOrNewAgent } from "../members/enrol.ts";
import { type Context, type SystemContext, transact } from "../runtime/context.ts";
import { asMember, asSystem } from "../runtime/system.ts";
import { released } from "../tasks/lease.ts";
import { overriding } from "../tasks/own-fields.ts";
import { renewLease } from "../tasks/update.ts";
import { failureOf, type ReportWithRun, startResearch } from "./reports.ts";

const RENEWS_WITHIN = 15 * MINUTE;

const caller = { name: RESEARCHER, kind: "agent", scope: "write" } as const;

/** It works through the same operations as any agent, and sees what that member sees. */
type Researcher = Context & { actor: string; caller: typeof caller };

/** It becomes a member with its first task, so a store that never uses it has no trace of it. */
async function claimScout(call: Researcher): Promise<boolean> {
  const { store, now } = call;
  if (!(await store.reports.nextScoutIfRoom(now))) return false;
  if ((await memberOrNewAgent(asMember(call, null), RESEARCHER)).kind !== "agent") return false;
  const ready = await store.reports.nextScoutIfRoom(now);
  if (!ready || !(await store.reports.lockScoutIfFree(ready.id))) return false;
  const { title, description, claim_token } = await claimHandlers.task_claim(call, ready);
  const background = description.slice(0, LONGEST_QUESTION);
  const brief = { question: title, background, audience: "technical" as const, words: 300, documents: [] };
  await startResearch(call, brief, { owner: null, task_id: ready.id, claim_token });
  return true;
}

/** The task stays open, so that it can be promoted: it goes back to whoever added it, or else into triage. */
async function attach(call: Researcher, task: TaskRow, id: number, result: Result): Promise<void> {
  const { answer, citations, warnings } = result;
  const text = [`Report ${runKey(id)}`, answer, sourceList(citations), ...warnings].filter(Boolean).join("\n\n");
  await call.store.reports.attach(id, await addComment(call, task, text));
  const assignee = task.created_by === RESEARCHER ? null : task.created_by;
  const handedBack = overriding(task, { assignee, status: assignee ? "todo" : "triage" });
  const event = { type: "task.reported", data: { report_id: runKey(id), to: assignee } };
  await changeTask(call, task, { ...released(call, task), ...handedBack, failures: 0 }, event);
}

/** The task is locked before the report, as when a signal is forgotten. */
async function settle(call: Researcher, claimed: ReportWithRun): Promise<void> {
  const { reports } = asSystem(call).store;
  const { id, status, error } = claimed;
  const task = await reports.lockTaskIfClaimed(id);
  const report = await reports.endClaimIfHeld(id);
  if (!task || !report) return;
  const { result } = report;
  if (status === "failed" || !result) return failTask(call, task, failureOf(claimed), error !== MODEL_AWAY);
  if (result.outcome === "ANSWERED" || result.outcome === "INSUFFICIENT_DATA") return attach(call, task, id, result);
  return failTask(call, task, result.answer, result.outcome !== "FORGOTTEN");
}

/** The built-in researcher's round: it hands back the tasks whose research has ended, and claims new ones. */
export async function workScoutTasks(context: SystemContext): Promise<void> {
  const { reports } = context.store;
  const call = { ...asMember(context, RESEARCHER), actor: RESEARCHER, caller };
  for (const claimed of await reports.endedUnderClaim())
    await transact(call, (inTransaction) => settle(inTransaction, claimed));
  for (const task of await reports.tasksWithLeaseBefore(after(context.now, RENEWS_WITHIN)))
    await renewLease(call, task);
  while (await transact(call, claimScout));
}
