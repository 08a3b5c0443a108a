import type { ModelStatus } from "@muster/schema";
import { uniq } from "es-toolkit";
import type { Context } from "../runtime/context.ts";
import { tokensToday } from "./client.ts";
import { loadExam } from "./exam.ts";

export function breakersOf({ runtime, store, now }: Context): Promise<ModelStatus["models"]> {
  const models = uniq(Object.values(runtime.settings.model?.names ?? {})).map(async (name) => {
    const open = await store.models.openBreaker(name, now);
    return { name, breaker: open ? ("open" as const) : ("closed" as const), cause: open?.cause ?? null };
  });
  return Promise.all(models);
}

export async function modelStatus(context: Context): Promise<ModelStatus> {
  return {
    models: await breakersOf(context),
    exam: (await loadExam(context)) ?? null,
    days: await context.store.models.callsByDay(),
    tokens_today: await tokensToday(context),
    daily_tokens: context.runtime.settings.model?.dailyTokens ?? null,
  };
}
