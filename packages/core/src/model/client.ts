import type { Ask, ModelResult, Prompt } from "@muster/agents/model/prompt";
import { readReply } from "@muster/agents/model/reply";
import type { ModelCall, ModelFailure } from "@muster/schema";
import { isTransaction } from "../legacy-sql.ts";
import type { ModelSettings } from "../model-settings.ts";
import type { Context, Runtime } from "../runtime/context.ts";
import { noteFailure, noteSuccess, openBreaker, passBreaker } from "./breaker.ts";
import { cachedReply, cacheKey, cacheReply } from "./cache.ts";
import { type Question, questionOf } from "./question.ts";
import { takeSlot } from "./slots.ts";
import { tokensToday } from "./status.ts";

export interface AskOptions {
  /** What the calls are logged under, such as `R-3`. */
  run?: string;
  /** Asks the model even if the cache has a reply. */
  fresh?: boolean;
  /** Makes the calls under way throw. */
  signal?: AbortSignal;
}

type Outcome<Reply> = { attempts: number; tokens: number } & (
  | { outcome: "answered" | "cached"; reply: Reply; cutOff: boolean }
  | { outcome: ModelFailure; cause: string }
);

const UNSENT = { attempts: 0, tokens: 0 };

/** The way to the team's model, or nothing if none is set. */
export function askFor({ runtime, sql }: Pick<Context, "runtime" | "sql">, options: AskOptions = {}): Ask | undefined {
  const settings = runtime.settings.model;
  if (!settings) return undefined;
  if (isTransaction(sql)) throw new Error("A model is never called inside a transaction.");
  return (prompt, input) => new Call(runtime, settings, options, prompt, input).answer();
}

class Call<Input, Reply> {
  readonly #runtime: Runtime;
  readonly #settings: ModelSettings;
  readonly #options: AskOptions;
  readonly #prompt: Prompt<Input, Reply>;
  readonly #question: Question;
  readonly #began = performance.now();

  constructor(
    runtime: Runtime,
    settings: ModelSettings,
    options: AskOptions,
    prompt: Prompt<Input, Reply>,
    input: Input,
  ) {
    this.#runtime = runtime;
    this.#settings = settings;
    this.#options = options;
    this.#prompt = prompt;
    this.#question = questionOf(settings.names[prompt.tier], prompt, input);
  }

  async answer(): Promise<ModelResult<Reply>> {
    const { pool } = this.#runtime;
    const key = cacheKey(this.#question, this.#prompt.version);
    const cached = this.#options.fresh ? undefined : await cachedReply<Reply>(pool, key);
    if (cached) return this.#conclude({ outcome: "cached", ...cached, ...UNSENT });
    const open = await openBreaker(this.#runtime, this.#question.model);
    if (open) return this.#conclude(breakerOpen(open));

    // Held until the call is logged, so that the next in line sees its cost and its failure.
    await using _ = await takeSlot(pool, this.#settings.concurrency, this.#options.signal);
    const outcome = (await this.#obstacle()) ?? (await this.#send());
    if ("reply" in outcome) await cacheReply(pool, key, outcome);
    return await this.#conclude(outcome);
  }

  async #obstacle(): Promise<Outcome<Reply> | undefined> {
    const { dailyTokens, timeout } = this.#settings;
    if ((await tokensToday(this.#runtime)) >= dailyTokens) {
      const cause = `Today's ${dailyTokens} tokens are spent. MUSTER_MODEL_DAILY_TOKENS sets the budget.`;
      return { outcome: "over_budget", cause, ...UNSENT };
    }
    const open = await passBreaker(this.#runtime, this.#question.model, timeout);
    return open ? breakerOpen(open) : undefined;
  }

  async #send(): Promise<Outcome<Reply>> {
    const { model } = this.#question;
    // A process with no model never loads the client library.
    const { attemptCall } = await import("./attempts.ts");
    const attempted = await attemptCall(this.#settings, this.#question, this.#options.signal);
    const { attempts } = attempted;
    if ("failure" in attempted) {
      await noteFailure(this.#runtime, model, attempted);
      return { outcome: attempted.failure, cause: attempted.cause, attempts, tokens: 0 };
    }
    await noteSuccess(this.#runtime, model);
    const { content, refused, tokens } = attempted.completion;
    if (refused) return { outcome: "refused", cause: "The model refused to answer.", attempts, tokens };
    const read = readReply(content, this.#prompt.reply);
    if (!read) return { outcome: "malformed", cause: "The model's reply did not fit its schema.", attempts, tokens };
    return { outcome: "answered", ...read, attempts, tokens };
  }

  async #conclude(end: Outcome<Reply>): Promise<ModelResult<Reply>> {
    const { pool, now } = this.#runtime;
    const { name, version } = this.#prompt;
    const cost = { model: this.#question.model, tokens: end.tokens, ms: Math.round(performance.now() - this.#began) };
    const logged: Omit<ModelCall, "id"> = {
      at: now(),
      run: this.#options.run ?? null,
      agent: name.replace(/\..*/, ""),
      prompt: name,
      prompt_version: version,
      outcome: end.outcome,
      cause: "cause" in end ? end.cause : null,
      attempts: end.attempts,
      ...cost,
    };
    await pool`insert into model_calls ${pool(logged)}`;
    return "reply" in end
      ? { ok: true, reply: end.reply, cutOff: end.cutOff, ...cost }
      : { ok: false, failure: end.outcome, cause: end.cause, ...cost };
  }
}

function breakerOpen(cause: string): Outcome<never> {
  return { outcome: "breaker_open", cause: `The breaker is open. ${cause}`, ...UNSENT };
}
