import type { ModelStatus } from "@muster/schema";
import { uniq } from "es-toolkit";
import type { Runtime } from "../runtime/context.ts";
import { openBreaker } from "./breaker.ts";

/** The budget's day is UTC's. */
export async function tokensToday({ pool, now }: Runtime): Promise<number> {
  const [{ tokens }] = await pool<[{ tokens: number }]>`
    select coalesce(sum(tokens), 0) as tokens from model_calls where at >= ${`${now().slice(0, 10)}T00:00:00Z`}`;
  return tokens;
}

export async function modelStatus(runtime: Runtime): Promise<ModelStatus> {
  const { model } = runtime.settings;
  if (!model) return { models: [], tokens_today: 0, daily_tokens: null };
  const models = uniq(Object.values(model.names)).map(async (name) => {
    const cause = (await openBreaker(runtime, name)) ?? null;
    return { name, breaker: cause ? ("open" as const) : ("closed" as const), cause };
  });
  return {
    models: await Promise.all(models),
    tokens_today: await tokensToday(runtime),
    daily_tokens: model.dailyTokens,
  };
}
