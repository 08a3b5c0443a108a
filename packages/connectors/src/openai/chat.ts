// One call to a server that speaks OpenAI's chat completions.
import { setTimeout as sleep } from "node:timers/promises";
import { type Attempted, backOff, type ModelRequest, type ModelServer } from "@muster/schema";
import { memoize, sumBy } from "es-toolkit";
import OpenAI, { APIConnectionTimeoutError, APIError } from "openai";
import { retryAfterIn } from "../http.ts";
import { causeOf, contextIn, isTransient, withUsualError } from "./errors.ts";

type Completion = Extract<Attempted, { completion: unknown }>["completion"];

/** The form of request that a model takes. */
interface Dialect {
  limit: "max_tokens" | "max_completion_tokens";
  format: "json_schema" | "json_object" | "none";
  contextTokens: number;
  /** How the server said that its context is smaller than the settings have it. */
  complaint?: string;
}

/** What this process has learned of how each model's server differs from the others. */
const dialectsOf = memoize((_: ModelServer) => new Map<string, Dialect>());

const SMALLEST_CONTEXT = 2048;

class TooLong extends Error {}

/** Prose has about four bytes to a token, and numbered lines in JSON have fewer. */
const BYTES_IN_A_TOKEN = { usual: 4, fewest: 3 };

function tokensOf(messages: ModelRequest["messages"], rate: keyof typeof BYTES_IN_A_TOKEN): number {
  return Math.ceil(sumBy(messages, ({ content }) => Buffer.byteLength(content)) / BYTES_IN_A_TOKEN[rate]);
}

/** The dialect to try after the server has complained of this one's parameters. */
function nextDialect(dialect: Dialect, error: unknown): Dialect | undefined {
  if (!(error instanceof APIError) || ![400, 422, 500].includes(error.status)) return undefined;
  const { message } = error;
  if (dialect.limit === "max_tokens" && /max_tokens/.test(message) && /support|max_completion_tokens/i.test(message)) {
    return { ...dialect, limit: "max_completion_tokens" };
  }
  if (dialect.format === "none" || !/response.format|json.schema|json_object|grammar/i.test(message)) return undefined;
  return { ...dialect, format: dialect.format === "json_schema" ? "json_object" : "none" };
}

async function complete(server: ModelServer, request: ModelRequest, signal: AbortSignal): Promise<Completion> {
  const { model, prompt, messages, schema } = request;
  const { contextTokens, replyTokens, temperature } = server;
  // Ollama reads only `max_tokens` and ignores the other limit, whereas a server that wants the other says so.
  const dialect = dialectsOf(server).get(model) ?? { limit: "max_tokens", format: "json_schema", contextTokens };
  const asked = tokensOf(messages, "fewest");
  const room = Math.min(replyTokens, dialect.contextTokens - asked);
  if (room < Math.min(replyTokens, dialect.contextTokens / 4)) {
    const limit = dialect.complaint ?? "MUSTER_MODEL_CONTEXT_TOKENS sets its size.";
    throw new TooLong(`A request of about ${asked} tokens does not fit the model's context. ${limit}`);
  }
  const tryAgain = (next: Dialect): Promise<Completion> => {
    dialectsOf(server).set(model, next);
    return complete(server, request, signal);
  };
  const formats = {
    json_schema: { type: "json_schema", json_schema: { name: prompt.replaceAll(".", "_"), strict: true, schema } },
    json_object: { type: "json_object" },
    none: undefined,
  } as const;
  try {
    const { choices, usage } = await clientFor(server, prompt).chat.completions.create(
      { model, messages, temperature, [dialect.limit]: room, response_format: formats[dialect.format] },
      { signal },
    );
    const choice = choices?.[0];
    if (!choice?.message) throw new Error("The answer is no chat completion. Does MUSTER_MODEL_URL end in /v1?");
    // Ollama drops what does not fit and answers all the same.
    const read = usage?.prompt_tokens ?? 0;
    if (read >= SMALLEST_CONTEXT / 2 && read < tokensOf(messages, "usual") * 0.6) {
      const complaint = `The model's server read only ${read} of them.`;
      return tryAgain({ ...dialect, contextTokens: Math.min(asked, read), complaint });
    }
    const refused = Boolean(choice.message.refusal) || choice.finish_reason === "content_filter";
    return { ...completionOf(request, String(choice.message.content ?? ""), usage?.total_tokens), refused };
  } catch (error) {
    // Groq's way to say that the model's reply did not fit the schema.
    if (error instanceof APIError && error.code === "json_validate_failed") return completionOf(request, "");
    const stated = contextIn(error);
    if (stated) {
      const contextTokens = stated < asked + room ? stated : Math.floor((asked + room) / 2);
      return tryAgain({ ...dialect, contextTokens, complaint: causeOf(error, server, request) });
    }
    const next = nextDialect(dialect, error);
    if (!next) throw error;
    return tryAgain(next);
  }
}

/** The library adds headers from `OPENAI_*` variables, so all of its headers are replaced with these. */
function clientFor({ url, key, timeout }: ModelServer, prompt: string): OpenAI {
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
    fetch: (address, init) => fetch(address, { ...init, headers, redirect: "error" }).then(withUsualError),
  });
}

/** A server need not report its usage, and the budget must hold all the same. */
function completionOf({ messages }: ModelRequest, content: string, reported = 0): Completion {
  const estimate = tokensOf([...messages, { role: "user", content }], "usual");
  return { content, refused: false, tokens: reported > 0 ? Math.ceil(reported) : estimate };
}

const ATTEMPTS = 3;
const FIRST_PAUSE = 250;

/** Makes one call, with all its attempts inside one time limit. It throws only when `stop` is signalled. */
export async function attemptCall(server: ModelServer, request: ModelRequest, stop?: AbortSignal): Promise<Attempted> {
  const deadline = Date.now() + server.timeout;
  const late = AbortSignal.timeout(server.timeout);
  const signal = stop ? AbortSignal.any([late, stop]) : late;
  for (let attempts = 1; ; attempts++) {
    try {
      return { attempts, completion: await complete(server, request, signal) };
    } catch (error) {
      stop?.throwIfAborted();
      if (error instanceof TooLong) return { attempts, failure: "too_long", cause: error.message };
      if (late.aborted || error instanceof APIConnectionTimeoutError) {
        return { attempts, failure: "timed_out", cause: `The model gave no answer in ${server.timeout / 1000} s.` };
      }
      const retryAfter = (error instanceof APIError && error.headers && retryAfterIn(error.headers)) || undefined;
      const pause = backOff(attempts, { first: FIRST_PAUSE, asked: retryAfter });
      if (attempts === ATTEMPTS || !isTransient(error) || Date.now() + pause >= deadline) {
        return { attempts, failure: "failed", cause: causeOf(error, server, request), retryAfter };
      }
      await sleep(pause, undefined, { signal: stop });
    }
  }
}
