import type { StoreReader } from "@muster/agents/copilot/answers";
import { answerQuestion } from "@muster/agents/copilot/copilot";
import { incidentOrderedIn } from "@muster/agents/copilot/orders";
import { incidentReply } from "@muster/agents/copilot/wording";
import { takesUnassigned } from "@muster/agents/plan/request";
import { Meter } from "@muster/agents/research/meter";
import { rulingOn } from "@muster/agents/research/safety/gate";
import { addDays, localDate, type Member, MusterError, type Task } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { Parsed } from "@muster/schema/operations/index";
import type { ChatAnswer } from "@muster/schema/operations/research";
import { pick, union } from "es-toolkit";
import { taskHandlers } from "../edits/handlers.ts";
import { askFor } from "../model/client.ts";
import { logDecisions } from "../model/decisions.ts";
import { planHandlers } from "../plans/handlers.ts";
import { refreshPlan } from "../plans/plans.ts";
import { queueHandlers } from "../queue/handlers.ts";
import { listTasks } from "../queue/view.ts";
import { searchAs } from "../research/search.ts";
import { type Call, nothingIfAbsent, requireScope, type StreamingCall } from "../runtime/call.ts";
import { transact } from "../runtime/context.ts";
import { loadTeam, type Team } from "../team.ts";
import { triageWarnings } from "../warnings.ts";

function personOnDuty({ members, settings }: Team): Member | undefined {
  return members.find((member) => takesUnassigned(member, members, settings) !== "none");
}

/**
 * Adds, ranks and plans an incident within the caller's transaction, with no wait for Redis or a model. The user asked
 * for a task, so one that it resembles is named and not joined.
 */
async function addIncident(call: Call, team: Team, text: string): Promise<ChatAnswer> {
  await call.store.locks.fusion();
  // The same words, said again while their task is open, make no second task.
  const known = await call.store.queue.ownIncident(text);
  const id =
    known?.id ?? taskId.parse((await taskHandlers.task_add(call, { text, urgency: "critical", type: "incident" })).id);
  const task = await rankedTask(call, id);
  const assignee = team.members.find(({ name, kind }) => kind === "person" && name === task.assignee);
  const planned = known ? undefined : (assignee ?? personOnDuty(team));
  const pushed = planned ? await refreshPlan(call, team, planned) : [];
  const displaced = pushed.filter(({ reason }) => reason.includes(`${task.id} `));
  const incident = { task_id: task.id, created: !known, rank: task.rank, score: task.score, displaced };
  const reply = incidentReply(task, incident, planned?.name);
  const tasks = reply.tasks.map((named) => pick(named, ["id", "title"]));
  return { ...reply, tasks, incident, made_by: "rules", safety: rulingOn([]), warnings: [], tokens: 0 };
}

async function reportIncident(call: StreamingCall, text: string): Promise<ChatAnswer> {
  requireScope(call.caller, "write");
  if (!text) throw new MusterError("invalid", 'Say what is wrong, as in "add a P1: checkout returns 500".');
  const team = await loadTeam(call);
  // The plan that takes incidents is brought up to date first, so that only the incident moves anything in it.
  const onDuty = personOnDuty(team);
  if (onDuty) await transact(call, (inTransaction) => refreshPlan(inTransaction, team, onDuty));
  call.tell("Adding, ranking and planning the incident");
  return call.commit((inTransaction) => addIncident(inTransaction, team, text));
}

async function answer(call: StreamingCall, { text: question, history }: Parsed<"chat">): Promise<ChatAnswer> {
  const { tell, signal, actor } = call;
  const meter = new Meter(askFor(call, { signal }));
  const reader = readerFor(call, await loadTeam(call));
  const turn = { question, history, reader, ask: meter.ask, tell };
  const { text, tasks, by, safety, provenance, ...answered } = await answerQuestion(turn);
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
  return { text, made_by: by, tasks, incident: null, safety, warnings: [...heldUp, ...warnings], tokens };
}

/** Whether to write is decided from the user's own message alone, before any source or model is heard. */
export function chat(call: StreamingCall, input: Parsed<"chat">): Promise<ChatAnswer> {
  const ordered = incidentOrderedIn(input.text);
  return ordered === undefined ? answer(call, input) : reportIncident(call, ordered);
}

/** The task, with its place in the queue as the caller sees it. */
async function rankedTask(call: Call, id: number): Promise<Task & { rank: number | null }> {
  const task = await queueHandlers.task_show(call, { id });
  return { ...task, rank: task.closed_at === null ? await call.store.queue.rankOf(taskId.parse(task.id)) : null };
}

function readerFor(call: Call, { directory, settings }: Team): StoreReader {
  const { queue } = call.store;
  return {
    async personIn(text) {
      const words = text.match(/[\p{L}\p{N}]+(?:[._-][\p{L}\p{N}]+)*/gu) ?? [];
      const outsider = await queue.assigneeAmong(words.flatMap((word) => [word, word.toLowerCase()]));
      const self = /\b(?:my|mine|I|(?:for|to) me)\b/i.test(text) ? call.actor : undefined;
      return words.map(directory).find(Boolean) ?? outsider?.name ?? self;
    },
    tasks: async (filters, limit) => (await queueHandlers.task_list(call, { ...filters, limit })).items,
    ready: async (limit) => (await queueHandlers.task_next(call, { limit })).items,
    blocked: async (limit) => (await listTasks(call, { open: true, blocked: true }, { limit })).items,
    find: async (q, limit) => (await queueHandlers.task_search(call, { q, limit })).items,
    task: (id) => rankedTask(call, id).catch(nothingIfAbsent),
    plan(member, daysAhead) {
      const date = daysAhead ? addDays(localDate(call.now, settings.zone), daysAhead) : "today";
      return planHandlers.plan_show(call, { date, member });
    },
    loads: () => queue.loads(),
    search: searchAs(call),
  };
}
