import type { Reply } from "@muster/agents/copilot/reader";
import { incidentReply } from "@muster/agents/copilot/wording";
import { takesUnassigned } from "@muster/agents/plan/request";
import { planningDate } from "@muster/agents/plan/workday";
import { type Member, type Plan, tiers } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { ChatAnswer } from "@muster/schema/operations/research";
import { taskHandlers } from "../edits/handlers.ts";
import { lock } from "../legacy-sql.ts";
import { replan } from "../plans/plans.ts";
import { loadCalendar } from "../plans/request.ts";
import { summarizeTasks } from "../queue/view.ts";
import type { Call } from "../runtime/call.ts";
import { transact } from "../runtime/context.ts";
import type { Team } from "../team.ts";
import { rankedTask } from "./desk.ts";

type Incident = NonNullable<ChatAnswer["incident"]>;

async function planOf(call: Call, team: Team, member: Member): Promise<Plan> {
  const date = planningDate(member, team.settings, call.now);
  return replan(call, { team, member, date, calendar: await loadCalendar(call, date) });
}

/** Another member's plan may hold tasks that the caller must not see. */
async function seenOf(call: Call, pushed: Plan["pushed"]): Promise<Plan["pushed"]> {
  const ids = pushed.map(({ task_id }) => taskId.parse(task_id));
  const seen = new Set((await summarizeTasks(call, ids)).map(({ id }) => id));
  return pushed.filter(({ task_id }) => seen.has(task_id));
}

function personOnDuty({ members, settings }: Team): Member | undefined {
  return members.find((member) => takesUnassigned(member, members, settings) !== "none");
}

/** Brings the plan that takes incidents up to date, so that what moves in it next is an incident's doing. */
export async function refreshDutyPlan(call: Call, team: Team): Promise<void> {
  const member = personOnDuty(team);
  if (member) await transact(call, (inTransaction) => planOf(inTransaction, team, member));
}

/** The same words, said again while their task is open, make no second task. */
async function addedBefore(call: Call, text: string): Promise<number | undefined> {
  await lock(call.sql, "fusion");
  const [task] = await call.sql<{ id: number }[]>`
    select tasks.id from tasks join signals on signals.id = lead_signal
    where tier <= ${tiers.critical} and created_by = ${call.actor} and body = ${text} limit 1`;
  return task?.id;
}

/**
 * Adds, ranks and plans an incident within the caller's transaction, with no wait for Redis or a model. The user asked
 * for a task, so one that it resembles is named and not joined.
 */
export async function injectIncident(call: Call, team: Team, text: string): Promise<Reply & { incident: Incident }> {
  const known = await addedBefore(call, text);
  const id =
    known ?? taskId.parse((await taskHandlers.task_add(call, { text, urgency: "critical", type: "incident" })).id);
  const task = await rankedTask(call, id);
  const assignee = team.members.find(({ name, kind }) => kind === "person" && name === task.assignee);
  const member = assignee ?? personOnDuty(team);
  const plan = member && !known ? await planOf(call, team, member) : undefined;
  const displaced = await seenOf(call, plan?.pushed.filter(({ reason }) => reason.includes(`${task.id} `)) ?? []);
  const incident = { task_id: task.id, created: !known, rank: task.rank, score: task.score, displaced };
  return { ...incidentReply(task, incident, plan?.member), incident };
}
