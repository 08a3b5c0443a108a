import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Ask,
  type ModelResult,
  type Outcome,
  outcomeOf,
  type Prompt,
  requestOf,
} from "@muster/agents/model/prompt";
import { after, HOUR, MINUTE, type ModelRequest } from "@muster/schema";
import { keepRenewing } from "../jobs.ts";
import type { Context, SystemContext } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import type { ModelSettings } from "../settings.ts";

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

type Ended<Reply> = Outcome<Reply> & { attempts: number };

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
  const [request, began] = [requestOf(settings.names[prompt.tier], prompt, input), performance.now()];
  const { model, messages } = request;

  async function conclude({ attempts, ...end }: Ended<Reply>): Promise<ModelResult<Reply>> {
    const cost = { model, tokens: end.tokens, ms: Math.round(performance.now() - began) };
    const asked = { agent: prompt.name.replace(/\..*/, ""), prompt: prompt.name, prompt_version: prompt.version };
    const [outcome, cause] = end.ok ? ([attempts ? "answered" : "cached", null] as const) : [end.failure, end.cause];
    await store.models.logCalls([
      { at: client.runtime.now(), run: client.run ?? null, ...asked, outcome, cause, attempts, ...cost },
    ]);
    return { ...end, ...cost };
  }

  const key = hash("sha256", JSON.stringify([model, prompt.name, prompt.version, messages]), "base64url");
  const cached = !client.fresh && (await store.models.cachedReply(key));
  if (cached) return conclude({ ok: true, reply: cached.reply as Reply, cutOff: cached.cutOff, ...UNSENT });
  const open = await openBreaker(client, model);
  if (open) return conclude(open);

  // Held until the call is logged, so that the next in line sees its cost and its failure.
  await using _ = await takeSlot(client);
  const outcome = (await obstacle(client, model)) ?? (await send(client, request, prompt));
  if (outcome.ok) await store.models.cacheReply(key, outcome.reply, outcome.cutOff);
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

async function openBreaker({ store, runtime }: Client, model: string): Promise<Ended<never> | undefined> {
  const open = await store.models.openBreaker(model, runtime.now());
  return open && { ok: false, failure: "breaker_open", cause: `The breaker is open. ${open.cause}`, ...UNSENT };
}

async function obstacle(client: Client, model: string): Promise<Ended<never> | undefined> {
  const { dailyTokens, timeout } = client.settings;
  if ((await tokensToday(client)) >= dailyTokens) {
    const cause = `Today's ${dailyTokens} tokens are spent. MUSTER_MODEL_DAILY_TOKENS sets the budget.`;
    return { ok: false, failure: "over_budget", cause, ...UNSENT };
  }
  const now = client.runtime.now();
  const isProbe = await client.store.models.claimProbeIfDue(model, now, after(now, timeout));
  return isProbe ? undefined : openBreaker(client, model);
}

async function send<Reply>(client: Client, request: ModelRequest, prompt: Prompt<never, Reply>): Promise<Ended<Reply>> {
  const { store, runtime, settings, signal } = client;
  // A process with no model never loads the client library.
  const { attemptCall } = await import("@muster/connectors/openai/chat");
  const attempted = await attemptCall(settings, request, signal);
  const end = outcomeOf(attempted, prompt);
  if (!end.ok && "failure" in attempted && attempted.failure !== "too_long") {
    // A server's Retry-After holds for all workers, even after a single failure.
    const { retryAfter } = attempted;
    const asked = retryAfter ? after(runtime.now(), Math.min(retryAfter, LONGEST_RETRY_AFTER)) : null;
    await store.models.countFailure(request.model, end.cause, asked, after(runtime.now(), BREAKER_OPEN_FOR));
  } else await store.models.closeBreaker(request.model);
  return { ...end, attempts: attempted.attempts };
}

/** The budget's day is UTC's. */
export function tokensToday({ store, runtime }: Pick<Context, "store" | "runtime">): Promise<number> {
  return store.models.tokensSince(`${runtime.now().slice(0, 10)}T00:00:00Z`);
}
