import { answerQuestion } from "@muster/agents/copilot/copilot";
import { type Order, orderIn } from "@muster/agents/copilot/orders";
import type { StoreReader } from "@muster/agents/copilot/reader";
import { addedReply } from "@muster/agents/copilot/wording";
import { takesUnassigned } from "@muster/agents/plan/request";
import { Meter } from "@muster/agents/research/meter";
import { rulingOn } from "@muster/agents/research/safety/gate";
import { after, DAY, localDate, type Member, MusterError, type Task } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { Parsed } from "@muster/schema/operations/index";
import type { ChatAnswer } from "@muster/schema/operations/research";
import { pick, union } from "es-toolkit";
import { taskHandlers } from "../edits/handlers.ts";
import { periodOf } from "../filter/periods.ts";
import { askFor } from "../model/client.ts";
import { logDecisions } from "../model/decisions.ts";
import { hasPassed } from "../model/exam.ts";
import { planHandlers } from "../plans/handlers.ts";
import { refreshPlan } from "../plans/plans.ts";
import { queueHandlers } from "../queue/handlers.ts";
import { toolsFor } from "../research/tools.ts";
import { type Call, nothingIfAbsent, requireScope, type StreamingCall } from "../runtime/call.ts";
import { transact } from "../runtime/context.ts";
import { loadTeam, type Team } from "../team.ts";
import { triageWarnings } from "../warnings.ts";

function personOnDuty({ members, settings }: Team): Member | undefined {
  return members.find((member) => takesUnassigned(member, members, settings) !== "none");
}

/**
 * Adds, ranks and plans a task within the caller's transaction, with no wait for Redis or a model. The user asked
 * for a task, so one that it resembles is named and not joined.
 */
async function addOrdered(call: Call, team: Team, order: Order): Promise<ChatAnswer> {
  await call.store.locks.fusion();
  // The same words, said again while their task is open, make no second task.
  const known = await call.store.queue.ownTask(order.text);
  const id = known?.id ?? taskId.parse((await taskHandlers.task_add(call, order)).id);
  const task = await rankedTask(call, id);
  const assignee = team.members.find(({ name, kind }) => kind === "person" && name === task.assignee);
  const planned = known ? undefined : (assignee ?? (task.urgency === "critical" ? personOnDuty(team) : undefined));
  const pushed = planned ? await refreshPlan(call, team, planned) : [];
  const displaced = pushed.filter(({ reason }) => reason.includes(`${task.id} `));
  const incident = { task_id: task.id, created: !known, rank: task.rank, score: task.score, displaced };
  const reply = addedReply(task, incident, planned?.name, team.settings.zone);
  const tasks = reply.tasks.map((named) => pick(named, ["id", "title"]));
  return { ...reply, tasks, filter: null, incident, made_by: "rules", safety: rulingOn([]), warnings: [], tokens: 0 };
}

async function obey(call: StreamingCall, order: Order): Promise<ChatAnswer> {
  requireScope(call.caller, "write");
  if (!order.text)
    throw new MusterError("invalid", 'Say what is wrong or to be done, as in "add a P1: checkout returns 500".');
  const team = await loadTeam(call);
  // The plan that takes incidents is brought up to date first, so that only the incident moves anything in it.
  const onDuty = personOnDuty(team);
  if (onDuty) await transact(call, (inTransaction) => refreshPlan(inTransaction, team, onDuty));
  call.tell("Adding, ranking and planning the task");
  return call.commit((inTransaction) => addOrdered(inTransaction, team, order));
}

async function answer(call: StreamingCall, { text: question, history }: Parsed<"chat">): Promise<ChatAnswer> {
  const { tell, signal, actor } = call;
  const meter = new Meter(askFor(call, { signal }));
  const { ask } = meter;
  const trusted = async (): Promise<typeof ask> => (ask && (await hasPassed(call, ask)) ? ask : undefined);
  const turn = { question, history, reader: await readerFor(call), model: trusted, tell };
  const { text, tasks, by, safety, provenance, filter = null, ...answered } = await answerQuestion(turn);
  const warnings = [...answered.warnings, ...meter.warnings];
  const { model, tokens, ms } = meter.cost;
  const named = tasks.map(({ id }) => taskId.parse(id));
  const isPrivate = provenance?.isPrivate || (await call.store.search.hasOwnSignals());
  await logDecisions(call, [
    {
      ...{ run: null, agent: "copilot", owner: isPrivate ? actor : null },
      ...{ task_ids: union(named, provenance?.task_ids ?? []), signal_ids: provenance?.signal_ids },
      ...{ model: by === "model" ? model : null, input: { question }, output: { text, safety } },
      ...{ reasons: warnings, tokens, ms },
    },
  ]);
  const heldUp = await triageWarnings(call);
  return { text, made_by: by, tasks, filter, incident: null, safety, warnings: [...heldUp, ...warnings], tokens };
}

/** Whether to write is decided from the user's own message alone, before any source or model is heard. */
export function chat(call: StreamingCall, input: Parsed<"chat">): Promise<ChatAnswer> {
  const order = orderIn(input.text);
  return order ? obey(call, order) : answer(call, input);
}

/** The task, with its place in the queue as the caller sees it. */
async function rankedTask(call: Call, id: number): Promise<Task & { rank: number | null }> {
  const task = await queueHandlers.task_show(call, { id });
  return { ...task, rank: task.closed_at === null ? await call.store.queue.rankOf(taskId.parse(task.id)) : null };
}

async function readerFor(call: Call): Promise<StoreReader> {
  const tools = await toolsFor(call);
  const { zone } = tools;
  const { now, actor: asker } = call;
  return {
    ...tools,
    ...{ asker, now },
    ready: async (limit) => (await queueHandlers.task_next(call, { limit })).items,
    task: (id) => rankedTask(call, id).catch(nothingIfAbsent),
    async plan(member, day = "today") {
      const period = periodOf(day, { now, zone }, "forward");
      if (!period || period.to > after(period.from, 2 * DAY))
        throw new MusterError("invalid", `"${day}" is no single day. "muster plan --week" shows a week.`);
      const date = localDate(period.from, zone);
      return planHandlers.plan_show(call, { member, date: date === localDate(now, zone) ? "today" : date });
    },
  };
}
