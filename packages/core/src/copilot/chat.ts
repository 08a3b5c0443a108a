import { answerQuestion } from "@muster/agents/copilot/copilot";
import { incidentOrderedIn } from "@muster/agents/copilot/orders";
import { incidentReply } from "@muster/agents/copilot/wording";
import { takesUnassigned } from "@muster/agents/plan/request";
import { Meter } from "@muster/agents/research/meter";
import { rulingOn } from "@muster/agents/research/safety/gate";
import { type Member, MusterError } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { Parsed } from "@muster/schema/operations/index";
import type { ChatAnswer } from "@muster/schema/operations/research";
import { pick, union } from "es-toolkit";
import { taskHandlers } from "../edits/handlers.ts";
import { askFor } from "../model/client.ts";
import { logDecisions } from "../model/decisions.ts";
import { refreshPlan } from "../plans/plans.ts";
import { type Call, requireScope, type StreamingCall } from "../runtime/call.ts";
import { transact } from "../runtime/context.ts";
import { loadTeam, type Team } from "../team.ts";
import { triageWarnings } from "../warnings.ts";
import { deskOf, rankedTask } from "./desk.ts";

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
  const desk = deskOf(call, await loadTeam(call));
  const turn = { question, history, reader: desk, ask: meter.ask, tell };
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
