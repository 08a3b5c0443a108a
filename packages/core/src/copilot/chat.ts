import { answerQuestion } from "@muster/agents/copilot/copilot";
import { incidentOrderedIn } from "@muster/agents/copilot/orders";
import { Meter } from "@muster/agents/research/meter";
import { rulingOn } from "@muster/agents/research/safety/gate";
import { MusterError } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { Parsed } from "@muster/schema/operations/index";
import type { ChatAnswer } from "@muster/schema/operations/research";
import { pick, union } from "es-toolkit";
import { hasPrivateSignals } from "../legacy-sql.ts";
import { askFor } from "../model/client.ts";
import { logDecisions } from "../model/decisions.ts";
import { requireScope, type StreamingCall } from "../runtime/call.ts";
import { loadTeam } from "../team.ts";
import { triageWarnings } from "../warnings.ts";
import { deskOf } from "./desk.ts";
import { injectIncident, refreshDutyPlan } from "./incident.ts";

async function obey(call: StreamingCall, text: string): Promise<ChatAnswer> {
  requireScope(call.caller, "write");
  if (!text) throw new MusterError("invalid", 'Say what is wrong, as in "add a P1: checkout returns 500".');
  const team = await loadTeam(call);
  await refreshDutyPlan(call, team);
  call.tell("Adding, ranking and planning the incident");
  return call.commit(async (inTransaction) => {
    const { tasks, ...reply } = await injectIncident(inTransaction, team, text);
    const named = tasks.map((task) => pick(task, ["id", "title"]));
    return { ...reply, tasks: named, made_by: "rules", safety: rulingOn([]), warnings: [], tokens: 0 };
  });
}

async function answer(call: StreamingCall, { text: question, history }: Parsed<"chat">): Promise<ChatAnswer> {
  const { tell, signal, actor } = call;
  const meter = new Meter(askFor(call, { signal }));
  const desk = deskOf(call, await loadTeam(call));
  const turn = { question, history, desk, ask: meter.ask, tell };
  const { text, tasks, by, safety, provenance, ...answered } = await answerQuestion(turn);
  const warnings = [...answered.warnings, ...meter.warnings];
  const { model, tokens, ms } = meter.cost;
  const named = tasks.map(({ id }) => taskId.parse(id));
  const isPrivate = provenance?.isPrivate || (await hasPrivateSignals(call, actor));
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
  return ordered === undefined ? answer(call, input) : obey(call, ordered);
}
