import { maskDeep } from "@muster/agents/model/credentials";
import { after, DAY } from "@muster/schema";
import type { Context, SystemContext } from "../runtime/context.ts";

const KEPT = 30 * DAY;

export interface Decided {
  run: string | null;
  agent: string;
  /** The member whose private signals it drew on. Only they will see it. */
  owner: string | null;
  /** Every task and signal whose words it holds, so that they can be forgotten. */
  task_ids?: number[];
  signal_ids?: number[];
  /** The model that made it. With none, the rules did. */
  model?: string | null;
  input: unknown;
  output: unknown;
  reasons: string[];
  /** From 0 to 1. */
  confidence?: number | null;
  tokens?: number;
  ms?: number;
}

export async function logDecisions({ store, now }: Context, decisions: Decided[]): Promise<void> {
  const rows = decisions.map(({ run, agent, owner, input, output, reasons, ...rest }) => ({
    at: now,
    run,
    agent,
    owner,
    task_ids: rest.task_ids ?? [],
    signal_ids: rest.signal_ids ?? [],
    made_by: rest.model ? ("model" as const) : ("rules" as const),
    model: rest.model ?? null,
    ...maskDeep({ input, output, reasons }),
    confidence: rest.confidence ?? null,
    tokens: rest.tokens ?? 0,
    ms: Math.round(rest.ms ?? 0),
  }));
  await store.models.logDecisions(rows);
}

export async function pruneModelLogs({ store, now }: SystemContext): Promise<void> {
  await store.models.pruneLogs(after(now, -KEPT));
}
