import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Ask, ModelResult, Prompt } from "@muster/agents/model/prompt";
import { readReply } from "@muster/agents/model/reply";
import { after, HOUR, MINUTE, type ModelFailure, type ModelStatus } from "@muster/schema";
import { uniq } from "es-toolkit";
import { keepRenewing } from "../jobs.ts";
import type { Context, SystemContext } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import type { ModelSettings } from "../settings.ts";
import type { ModelRequest } from "./server.ts";

const BREAKER_OPEN_FOR = MINUTE;
const LONGEST_RETRY_AFTER = HOUR;
const SLOT_CHECKED_EVERY = 100;
const UNSENT = { attempts: 0, tokens: 0 };

interface AskOptions {
  /** What the calls are logged under, such as `R-3`. */
  run?: string;
  /** Asks the model even if the cache has a reply. */
  fresh?: boolean;
  /** Makes the calls under way throw. */
  signal?: AbortSignal;
}

type Client = Pick<SystemContext, "runtime" | "store"> & AskOptions & { settings: ModelSettings };

type Outcome<Reply> = { attempts: number; tokens: number } & (
  | { outcome: "answered" | "cached"; reply: Reply; cutOff: boolean }
  | { outcome: ModelFailure; cause: string }
);

/** The way to the team's model, or nothing if none is set. */
export function askFor({ runtime, store }: Context, options: AskOptions = {}): Ask | undefined {
  const settings = runtime.settings.model;
  if (!settings) return undefined;
  if (store.isInTransaction) throw new Error("A model is never called inside a transaction.");
  const client = { runtime, store: systemContext(runtime, "run").store, settings, ...options };
  return (prompt, input) => ask(client, prompt, input);
}

async function ask<Input, Reply>(
  client: Client,
  prompt: Prompt<Input, Reply>,
  input: Input,
): Promise<ModelResult<Reply>> {
  const { store, settings } = client;
  // A process with no model never loads the client library.
  const { requestOf } = await import("./server.ts");
  const [request, began] = [requestOf(settings.names[prompt.tier], prompt, input), performance.now()];
  const { model, messages } = request;

  async function conclude(end: Outcome<Reply>): Promise<ModelResult<Reply>> {
    const { outcome, attempts, tokens } = end;
    const cost = { model, tokens, ms: Math.round(performance.now() - began) };
    const asked = { agent: prompt.name.replace(/\..*/, ""), prompt: prompt.name, prompt_version: prompt.version };
    const cause = "cause" in end ? end.cause : null;
    await store.models.logCalls([
      { at: client.runtime.now(), run: client.run ?? null, ...asked, outcome, cause, attempts, ...cost },
    ]);
    return "reply" in end
      ? { ok: true, reply: end.reply, cutOff: end.cutOff, ...cost }
      : { ok: false, failure: end.outcome, cause: end.cause, ...cost };
  }

  const key = hash("sha256", JSON.stringify([model, prompt.name, prompt.version, messages]), "base64url");
  const cached = !client.fresh && (await store.models.cachedReply(key));
  if (cached) return conclude({ outcome: "cached", reply: cached.reply as Reply, cutOff: cached.cutOff, ...UNSENT });
  const open = await openBreaker(client, model);
  if (open) return conclude(open);

  // Held until the call is logged, so that the next in line sees its cost and its failure.
  await using _ = await takeSlot(client);
  const outcome = (await obstacle(client, model)) ?? (await send(client, request, prompt));
  if ("reply" in outcome) await store.models.cacheReply(key, outcome.reply, outcome.cutOff);
  return await conclude(outcome);
}

/** Waits in line for one of the slots that all processes share. A dead process loses its place with its lease. */
async function takeSlot({ store: { models }, settings, signal }: Client): Promise<AsyncDisposable> {
  const { id } = await models.takeTicket();
  await using place = new AsyncDisposableStack();
  place.defer(async () => void (await models.returnTicket(id)));
  place.use(keepRenewing(() => models.renewTicket(id)));
  while ((await models.ticketsAhead(id)) >= settings.concurrency)
    await sleep(SLOT_CHECKED_EVERY, undefined, { signal });
  return place.move();
}

async function openBreaker({ store, runtime }: Client, model: string): Promise<Outcome<never> | undefined> {
  const open = await store.models.openBreaker(model, runtime.now());
  return open && { outcome: "breaker_open", cause: `The breaker is open. ${open.cause}`, ...UNSENT };
}

async function obstacle(client: Client, model: string): Promise<Outcome<never> | undefined> {
  const { dailyTokens, timeout } = client.settings;
  if ((await tokensToday(client)) >= dailyTokens) {
    const cause = `Today's ${dailyTokens} tokens are spent. MUSTER_MODEL_DAILY_TOKENS sets the budget.`;
    return { outcome: "over_budget", cause, ...UNSENT };
  }
  const now = client.runtime.now();
  const isProbe = await client.store.models.claimProbeIfDue(model, now, after(now, timeout));
  return isProbe ? undefined : openBreaker(client, model);
}

async function send<Reply>(
  client: Client,
  request: ModelRequest,
  prompt: Prompt<never, Reply>,
): Promise<Outcome<Reply>> {
  const { store, runtime, settings, signal } = client;
  const { attemptCall } = await import("./server.ts");
  const { attempts, ...end } = await attemptCall(settings, request, signal);
  if ("failure" in end) {
    // A server's Retry-After holds for all workers, even after a single failure.
    const asked = end.retryAfter ? after(runtime.now(), Math.min(end.retryAfter, LONGEST_RETRY_AFTER)) : null;
    await store.models.countFailure(request.model, end.cause, asked, after(runtime.now(), BREAKER_OPEN_FOR));
    return { outcome: end.failure, cause: end.cause, attempts, tokens: 0 };
  }
  await store.models.closeBreaker(request.model);
  const { content, refused, tokens } = end.completion;
  if (refused) return { outcome: "refused", cause: "The model refused to answer.", attempts, tokens };
  const read = readReply(content, prompt.reply);
  if (!read) return { outcome: "malformed", cause: "The model's reply did not fit its schema.", attempts, tokens };
  return { outcome: "answered", ...read, attempts, tokens };
}

/** The budget's day is UTC's. */
export function tokensToday({ store, runtime }: Pick<Context, "store" | "runtime">): Promise<number> {
  return store.models.tokensSince(`${runtime.now().slice(0, 10)}T00:00:00Z`);
}

export async function modelStatus(context: Context): Promise<ModelStatus> {
  const { model } = context.runtime.settings;
  if (!model) return { models: [], tokens_today: 0, daily_tokens: null };
  const models = uniq(Object.values(model.names)).map(async (name) => {
    const open = await context.store.models.openBreaker(name, context.now);
    return { name, breaker: open ? ("open" as const) : ("closed" as const), cause: open?.cause ?? null };
  });
  return {
    models: await Promise.all(models),
    tokens_today: await tokensToday(context),
    daily_tokens: model.dailyTokens,
  };
}
