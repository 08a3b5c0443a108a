import { memoize } from "es-toolkit";
import OpenAI, { APIError } from "openai";
import type { ModelSettings } from "../model-settings.ts";
import type { Question } from "./question.ts";

export interface Completion {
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

/** An OpenAI-compatible server, and what this process has learned of how it differs from the others. */
class ModelServer {
  readonly #settings: ModelSettings;
  readonly #dialects = new Map<string, Dialect>();

  constructor(settings: ModelSettings) {
    this.#settings = settings;
  }

  async complete(question: Question, signal: AbortSignal): Promise<Completion> {
    const dialect = this.#dialects.get(question.model) ?? FIRST_DIALECT;
    try {
      return await this.#send(question, dialect, signal);
    } catch (error) {
      // Groq's way to say that the model's reply did not fit the schema.
      if (error instanceof APIError && error.code === "json_validate_failed") return completionOf(question, "");
      const next = nextDialect(dialect, error);
      if (!next) throw error;
      this.#dialects.set(question.model, next);
      return this.complete(question, signal);
    }
  }

  async #send(question: Question, { limit, format }: Dialect, signal: AbortSignal): Promise<Completion> {
    const { model, prompt, messages, schema } = question;
    const { replyTokens, temperature } = this.#settings;
    const formats = {
      json_schema: { type: "json_schema", json_schema: { name: prompt.replaceAll(".", "_"), strict: true, schema } },
      json_object: { type: "json_object" },
      none: undefined,
    } as const;
    const { choices, usage } = await this.#client(prompt).chat.completions.create(
      { model, messages, temperature, [limit]: replyTokens, response_format: formats[format] },
      { signal },
    );
    const choice = choices?.[0];
    if (!choice?.message) throw new Error("The answer is no chat completion. Does MUSTER_MODEL_URL end in /v1?");
    const refused = Boolean(choice.message.refusal) || choice.finish_reason === "content_filter";
    return { ...completionOf(question, String(choice.message.content ?? ""), usage?.total_tokens), refused };
  }

  /** The library adds headers from `OPENAI_*` variables, so all of its headers are replaced with these. */
  #client(prompt: string): OpenAI {
    const { url, key, timeout } = this.#settings;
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
}

/** A server need not report its usage, and the budget must hold all the same. */
function completionOf({ messages }: Question, content: string, reported = 0): Completion {
  const estimate = (JSON.stringify(messages).length + content.length) / CHARACTERS_IN_A_TOKEN;
  return { content, refused: false, tokens: Math.ceil(reported > 0 ? reported : estimate) };
}

export const serverOf: (settings: ModelSettings) => ModelServer = memoize((settings) => new ModelServer(settings));
