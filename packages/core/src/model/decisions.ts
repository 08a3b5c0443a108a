import { maskDeep } from "@muster/agents/model/credentials";
import type { decisions } from "@muster/schema/tables";
import type { Context } from "../runtime/context.ts";

type Row = typeof decisions.$inferSelect;

/**
 * `owner` is the member whose private signals it drew on. The ids are of every task and signal whose words it holds, so
 * that they can be forgotten. With no `model`, the rules made it.
 */
export type Decided = Pick<Row, "run" | "agent" | "owner" | "input" | "output" | "reasons"> &
  Partial<Pick<Row, "task_ids" | "signal_ids" | "model" | "confidence" | "tokens" | "ms">>;

export async function logDecisions({ store, now }: Context, decided: Decided[]): Promise<void> {
  const rows = decided.map(({ run, agent, owner, input, output, reasons, ...rest }) => ({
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
