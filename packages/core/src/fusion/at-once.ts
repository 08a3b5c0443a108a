import { extractItem } from "@muster/agents/extract/extract";
import { admit } from "@muster/agents/ingest/ingest";
import { type AgentName, agentNames, type Candidate, type Signal } from "@muster/schema";
import type { Context, SystemContext } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { toMessage } from "../signals/extract.ts";
import { saveVersions } from "../signals/ingest.ts";
import { auditTasks, rankTasks } from "../tasks/judge.ts";
import type { OwnFields } from "../tasks/own-fields.ts";
import { loadSettings } from "../team.ts";
import { fuseCandidates } from "./fuse.ts";

/** The input, and what the stages have made of it so far. */
interface Triage {
  signals: Signal[];
  preset?: Partial<OwnFields>;
  zone: string;
  ids: number[];
  candidates: Candidate[];
  task?: number;
}

type Input = Pick<Triage, "signals" | "preset">;

const steps: Record<AgentName, (context: SystemContext, triage: Triage) => Promise<void>> = {
  async ingest(context, triage) {
    const arrival = { received_at: context.now, added_by: context.actor, shared: false };
    const versions = triage.signals.map((signal) => admit({ signal }, arrival));
    triage.ids = (await saveVersions(context, versions, { zone: triage.zone, chunk: null })).ids;
  },
  async extract(context, triage) {
    const rows = await context.store.signals.withIds(triage.ids);
    triage.candidates = rows.flatMap((row) => extractItem(toMessage(row), triage.zone));
  },
  async fuse(context, triage) {
    await fuseCandidates(context, triage.candidates, { preset: triage.preset });
    const [[signal], { candidates }] = [triage.signals, context.store];
    triage.task = (await candidates.tasksOfSignals(triage.ids)).at(-1);
    if (signal) triage.task ??= (await candidates.taskOfSharedSignal(signal.source, signal.id)) ?? undefined;
  },
  async audit(context, { task }) {
    if (task) await auditTasks(context, [task]);
  },
  async rank(context, { task }) {
    if (task) await rankTasks(context, [task]);
  },
  // The task is marked stale, so the next run plans it.
  async plan() {},
};

async function runSteps(context: Context, agents: readonly AgentName[], input: Input): Promise<number | undefined> {
  const triage: Triage = { ...input, zone: (await loadSettings(context)).zone, ids: [], candidates: [] };
  for (const agent of agents) await steps[agent](asSystem(context), triage);
  return triage.task;
}

/** Takes one signal to a ranked task within the caller's transaction, with no wait for Redis. */
export function triageAtOnce(context: Context, signal: Signal, preset?: Input["preset"]): Promise<number | undefined> {
  return runSteps(context, agentNames, { signals: [signal], preset });
}

/** Takes signals only as far as their tasks, and leaves the other stages to the next run. */
export async function fuseAtOnce(context: Context, signals: Signal[]): Promise<void> {
  await runSteps(context, agentNames.slice(0, agentNames.indexOf("fuse") + 1), { signals });
}
