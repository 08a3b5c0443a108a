import { z } from "zod";

/** With the first two, nothing was sent. With the last three, the server is sound. */
const modelFailures = [
  "breaker_open",
  "over_budget",
  "timed_out",
  "failed",
  "too_long",
  "refused",
  "malformed",
] as const;
export type ModelFailure = (typeof modelFailures)[number];

/** A server that speaks OpenAI's chat completions, and how to call it. */
export interface ModelServer {
  url: string;
  key?: string;
  /** For a call with all its attempts, in milliseconds. */
  timeout: number;
  /** How many tokens a request and its reply may have together. */
  contextTokens: number;
  replyTokens: number;
  temperature?: number;
}

export const modelDefaults = { timeout: 120_000, contextTokens: 32_768, replyTokens: 8192 };

/** A prompt with its input, as it leaves the machine. */
export interface ModelRequest {
  model: string;
  prompt: string;
  messages: { role: "system" | "user"; content: string }[];
  schema: Record<string, unknown>;
}

/** How one call ended. `retryAfter` is how long the server asked to be left alone, in milliseconds. */
export type Attempted = { attempts: number } & (
  | { completion: { content: string; refused: boolean; tokens: number } }
  | { failure: "timed_out" | "failed" | "too_long"; cause: string; retryAfter?: number }
);

/** The points of a model and of the built-in judge in the test that a model must pass to judge talk. */
export const examResult = z.object({ passed: z.boolean(), points: z.int(), built_in: z.int(), most: z.int() });
export type ExamResult = z.infer<typeof examResult>;

export const madeBy = z.enum(["rules", "model"]);
export type MadeBy = z.infer<typeof madeBy>;

export const modelCall = z.object({
  id: z.int(),
  at: z.string(),
  run: z.string().nullable(),
  agent: z.string(),
  prompt: z.string(),
  prompt_version: z.int(),
  model: z.string(),
  outcome: z.enum(["answered", "cached", ...modelFailures]),
  cause: z.string().nullable(),
  attempts: z.int(),
  tokens: z.int(),
  ms: z.int(),
});
export type ModelCall = z.infer<typeof modelCall>;

export const modelStatus = z.object({
  models: z.array(z.object({ name: z.string(), breaker: z.enum(["closed", "open"]), cause: z.string().nullable() })),
  exam: examResult.nullable().describe("Null until the model has answered its test"),
  days: z.array(z.object({ date: z.string(), calls: z.int(), tokens: z.int() })).describe("By UTC, the latest first"),
  tokens_today: z.int(),
  daily_tokens: z.int().nullable(),
});
export type ModelStatus = z.infer<typeof modelStatus>;

export const decision = z.object({
  id: z.int(),
  at: z.string(),
  run: z.string().nullable(),
  agent: z.string(),
  tasks: z.array(z.string()),
  made_by: madeBy,
  model: z.string().nullable(),
  input: z.unknown(),
  output: z.unknown(),
  reasons: z.array(z.string()),
  confidence: z.number().nullable().describe("From 0 to 1"),
  tokens: z.int(),
  ms: z.int(),
});
export type Decision = z.infer<typeof decision>;
