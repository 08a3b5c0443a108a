import { setTimeout as sleep } from "node:timers/promises";
import { maskedOpening } from "@muster/agents/model/credentials";
import { type Message, messagesOf, type Prompt } from "@muster/agents/model/prompt";
import { readReply } from "@muster/agents/model/reply";
import { retryAfterIn } from "@muster/connectors/http";
import { backOff, messageOf } from "@muster/schema";
import { memoize, omit, uniq } from "es-toolkit";
import OpenAI, { APIConnectionError, APIConnectionTimeoutError, APIError } from "openai";
import { z } from "zod";
import type { ModelSettings } from "../settings.ts";

interface Completion {
  content: string;
  refused: boolean;
  tokens: number;
}

/** The form of request that a model takes. */
interface Dialect {
  limit: "max_tokens" | "max_completion_tokens";
  format: "json_schema" | "json_object" | "none";
}

/** Ollama reads only this limit and ignores the other, whereas a server that wants the other says so. */
const FIRST_DIALECT: Dialect = { limit: "max_tokens", format: "json_schema" };

/** The dialect to try after the server has complained of this one. */
function nextDialect(dialect: Dialect, error: unknown): Dialect | undefined {
  if (!(error instanceof APIError) || ![400, 422, 500].includes(error.status)) return undefined;
  const { message } = error;
  if (dialect.limit === "max_tokens" && /max_tokens/.test(message) && /support|max_completion_tokens/i.test(message)) {
    return { ...dialect, limit: "max_completion_tokens" };
  }
  if (dialect.format === "none" || !/response.format|json.schema|json_object|grammar/i.test(message)) return undefined;
  return { ...dialect, format: dialect.format === "json_schema" ? "json_object" : "none" };
}

const CHARACTERS_IN_A_TOKEN = 4;

/** What this process has learned of how each model's server differs from the others. */
const dialectsOf = memoize((_: ModelSettings) => new Map<string, Dialect>());

async function complete(settings: ModelSettings, request: ModelRequest, signal: AbortSignal): Promise<Completion> {
  const { model, prompt, messages, schema } = request;
  const { replyTokens, temperature } = settings;
  const dialect = dialectsOf(settings).get(model) ?? FIRST_DIALECT;
  const formats = {
    json_schema: { type: "json_schema", json_schema: { name: prompt.replaceAll(".", "_"), strict: true, schema } },
    json_object: { type: "json_object" },
    none: undefined,
  } as const;
  try {
    const { choices, usage } = await clientFor(settings, prompt).chat.completions.create(
      { model, messages, temperature, [dialect.limit]: replyTokens, response_format: formats[dialect.format] },
      { signal },
    );
    const choice = choices?.[0];
    if (!choice?.message) throw new Error("The answer is no chat completion. Does MUSTER_MODEL_URL end in /v1?");
    const refused = Boolean(choice.message.refusal) || choice.finish_reason === "content_filter";
    return { ...completionOf(request, String(choice.message.content ?? ""), usage?.total_tokens), refused };
  } catch (error) {
    // Groq's way to say that the model's reply did not fit the schema.
    if (error instanceof APIError && error.code === "json_validate_failed") return completionOf(request, "");
    const next = nextDialect(dialect, error);
    if (!next) throw error;
    dialectsOf(settings).set(model, next);
    return complete(settings, request, signal);
  }
}

/** The library adds headers from `OPENAI_*` variables, so all of its headers are replaced with these. */
function clientFor({ url, key, timeout }: ModelSettings, prompt: string): OpenAI {
  const headers = {
    "content-type": "application/json",
    "x-muster-prompt": prompt,
    ...(key && { authorization: `Bearer ${key}` }),
  };
  return new OpenAI({
    baseURL: url,
    apiKey: "unused",
    timeout,
    maxRetries: 0,
    logLevel: "off",
    fetch: (address, init) => fetch(address, { ...init, headers, redirect: "error" }),
  });
}

/** A server need not report its usage, and the budget must hold all the same. */
function completionOf({ messages }: ModelRequest, content: string, reported = 0): Completion {
  const estimate = (JSON.stringify(messages).length + content.length) / CHARACTERS_IN_A_TOKEN;
  return { content, refused: false, tokens: Math.ceil(reported > 0 ? reported : estimate) };
}

/** A prompt with its input, as it leaves the machine. */
export interface ModelRequest {
  model: string;
  prompt: string;
  messages: Message[];
  schema: Record<string, unknown>;
}

export function requestOf<Input>(model: string, prompt: Prompt<Input, unknown>, input: Input): ModelRequest {
  const override = ({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void => {
    // Zod spells out the range of safe integers, which only costs tokens.
    if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  };
  const schema = omit(z.toJSONSchema(prompt.reply, { override }), ["$schema"]);
  return { model, prompt: prompt.name, messages: messagesOf(prompt, input, schema), schema };
}

const ATTEMPTS = 3;
const FIRST_PAUSE = 250;
/** Beside the 5xx. Groq answers 498 when it is full. */
const TRANSIENT = [408, 409, 429, 498];

interface Failed {
  failure: "timed_out" | "failed";
  cause: string;
  /** How long the server asked to be left alone, in milliseconds. */
  retryAfter?: number;
}

type Attempted = { attempts: number } & ({ completion: Completion } | Failed);

/** Makes one call, with all its attempts inside one time limit. It throws only when `stop` is signalled. */
export async function attemptCall(
  settings: ModelSettings,
  request: ModelRequest,
  stop?: AbortSignal,
): Promise<Attempted> {
  const deadline = Date.now() + settings.timeout;
  const late = AbortSignal.timeout(settings.timeout);
  const signal = stop ? AbortSignal.any([late, stop]) : late;
  for (let attempts = 1; ; attempts++) {
    try {
      return { attempts, completion: await complete(settings, request, signal) };
    } catch (error) {
      stop?.throwIfAborted();
      if (late.aborted || error instanceof APIConnectionTimeoutError) {
        return { attempts, failure: "timed_out", cause: `The model gave no answer in ${settings.timeout / 1000} s.` };
      }
      const retryAfter = (error instanceof APIError && error.headers && retryAfterIn(error.headers)) || undefined;
      const pause = backOff(attempts, { first: FIRST_PAUSE, asked: retryAfter });
      if (attempts === ATTEMPTS || !isTransient(error) || Date.now() + pause >= deadline) {
        return { attempts, failure: "failed", cause: causeOf(error, settings), retryAfter };
      }
      await sleep(pause, undefined, { signal: stop });
    }
  }
}

function isTransient(error: unknown): boolean {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return true;
  return error.code !== "insufficient_quota" && (error.status >= 500 || TRANSIENT.includes(error.status));
}

const ADVICE: Record<number, string> = {
  401: "Check MUSTER_MODEL_KEY.",
  403: "Check MUSTER_MODEL_KEY.",
  404: "Check MUSTER_MODEL and MUSTER_MODEL_URL.",
  429: "Its rate limit or quota is used up.",
};

/** A server's own message may repeat the prompt or the key, so only its status and code are passed on. */
function causeOf(error: unknown, { url }: ModelSettings): string {
  if (error instanceof APIConnectionError) return `The model's server at ${new URL(url).host} cannot be reached.`;
  if (error instanceof SyntaxError) return "The model's server did not answer with JSON.";
  if (!(error instanceof APIError)) return maskedOpening(messageOf(error), 200);
  const code = /^[a-z_]{1,40}$/.test(String(error.code ?? error.type ?? "")) ? ` (${error.code ?? error.type})` : "";
  return `The model's server answered ${error.status}${code}. ${ADVICE[error.status] ?? ""}`.trim();
}

const probe: Prompt<null, { ready: boolean }> = {
  name: "doctor",
  version: 1,
  tier: "standard",
  instructions: "Say that you are ready.",
  data: () => ({}),
  reply: z.object({ ready: z.boolean() }),
};

/** Asks each model one question that holds nothing of the team's. It needs no store, and throws what is wrong. */
export async function probeModels(settings: ModelSettings): Promise<string> {
  const names = uniq(Object.values(settings.names));
  for (const name of names) {
    const attempted = await attemptCall(settings, requestOf(name, probe, null));
    if ("failure" in attempted) throw new Error(`${name}: ${attempted.cause}`);
    if (!readReply(attempted.completion.content, probe.reply)) {
      throw new Error(`${name} answers, but not in JSON. Try another model, or raise MUSTER_MODEL_REPLY_TOKENS.`);
    }
  }
  return `${names.join(" and ")} at ${new URL(settings.url).host}`;
}
