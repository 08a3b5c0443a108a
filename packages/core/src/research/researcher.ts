import { sourceList } from "@muster/agents/research/markdown";
import { MODEL_AWAY } from "@muster/agents/research/safety/gate";
import { after, MINUTE, RESEARCHER, type Result, runKey } from "@muster/schema";
import { LONGEST_QUESTION } from "@muster/schema/operations/research";
import type { ReportRow } from "@muster/schema/tables/reports";
import type { RunRow } from "@muster/schema/tables/runs";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { failTask } from "../claims/failure.ts";
import { claimHandlers } from "../claims/handlers.ts";
import { addComment, changeTask } from "../edits/change.ts";
import { memberOrNewAgent } from "../members/enrol.ts";
import { isReadyFor } from "../queue/ready.ts";
import type { Call } from "../runtime/call.ts";
import { type Context, transact } from "../runtime/context.ts";
import { byRank } from "../tasks/find.ts";
import { released } from "../tasks/lease.ts";
import { overriding } from "../tasks/own-fields.ts";
import { renewLease } from "../tasks/update.ts";
import { failureOf, startResearch } from "./reports.ts";

const TASKS_AT_ONCE = 4;
const RENEWS_WITHIN = 15 * MINUTE;

type Claimed = ReportRow & Pick<RunRow, "status" | "failed_agent" | "error">;

function asResearcher(context: Context): Call {
  return { ...context, actor: RESEARCHER, caller: { name: RESEARCHER, kind: "agent", scope: "write" } };
}

/** It becomes a member with its first task, so a store that never uses it has no trace of it. */
async function claimScout(context: Context): Promise<boolean> {
  const { sql } = context;
  const call = asResearcher(context);
  const waiting = (): ReturnType<typeof isReadyFor> => sql`
    select id from tasks where offered_to = ${`@${RESEARCHER}`} and kind = 'scout' and ${isReadyFor(call)}
      and (select count(*) from reports where claim_token is not null) < ${TASKS_AT_ONCE}
    order by ${byRank(sql)} limit 1`;
  if (!(await waiting()).length || (await memberOrNewAgent(context, RESEARCHER)).kind !== "agent") return false;
  const [ready] = await sql<{ id: number }[]>`${waiting()} for update skip locked`;
  if (!ready) return false;
  const { title, description, claim_token } = await claimHandlers.task_claim(call, ready);
  const background = description.slice(0, LONGEST_QUESTION);
  const brief = { question: title, background, audience: "technical" as const, words: 300, documents: [] };
  await startResearch(call, brief, { owner: null, task_id: ready.id, claim_token });
  return true;
}

/** The task stays open, so that it can be promoted: it goes back to whoever added it, or else into triage. */
async function attach(call: Call, task: TaskRow, id: number, { answer, citations, warnings }: Result): Promise<void> {
  const text = [`Report ${runKey(id)}`, answer, sourceList(citations), ...warnings].filter(Boolean).join("\n\n");
  await call.sql`update reports set comment_id = ${await addComment(call, task, text)} where id = ${id}`;
  const assignee = task.created_by === RESEARCHER ? null : task.created_by;
  const handedBack = overriding(task, { assignee, status: assignee ? "todo" : "triage" });
  const event = { type: "task.reported", data: { report_id: runKey(id), to: assignee } };
  await changeTask(call, task, { ...released(call, task), ...handedBack, failures: 0 }, event);
}

/** The task is locked before the report, as when a signal is forgotten. */
async function settle(call: Call, claimed: Claimed): Promise<void> {
  const { sql } = call;
  const { id, task_id, claim_token, status, error } = claimed;
  const [task] = await sql<TaskRow[]>`
    select * from tasks where id = ${task_id} and claim_token = ${claim_token} and closed_at is null for update`;
  const [report] = await sql<ReportRow[]>`
    update reports set claim_token = null where id = ${id} and claim_token is not null returning result`;
  if (!task || !report) return;
  const { result } = report;
  if (status === "failed" || !result) return failTask(call, task, failureOf(claimed), error !== MODEL_AWAY);
  if (result.outcome === "ANSWERED" || result.outcome === "INSUFFICIENT_DATA") return attach(call, task, id, result);
  return failTask(call, task, result.answer, result.outcome !== "FORGOTTEN");
}

/** The built-in researcher's round: it hands back the tasks whose research has ended, and claims new ones. */
export async function workScoutTasks(context: Context): Promise<void> {
  const { sql, now } = context;
  const call = asResearcher(context);
  const ended = await sql<Claimed[]>`
    select id, task_id, claim_token, status, failed_agent, error from reports join runs using (id)
    where claim_token is not null and status in ('completed', 'failed') order by id`;
  for (const claimed of ended) await transact(call, (inTransaction) => settle(inTransaction, claimed));
  const expiring = await sql<TaskRow[]>`
    select tasks.* from reports join tasks on (tasks.id, tasks.claim_token) = (task_id, reports.claim_token)
    where reports.claim_token is not null and lease_until < ${after(now, RENEWS_WITHIN)}`;
  for (const task of expiring) await renewLease(call, task);
  while (await transact(context, claimScout));
}
