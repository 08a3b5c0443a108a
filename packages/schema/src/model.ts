import { z } from "zod";

/** With the first two, nothing was sent. With the last two, the server is sound and only its reply is of no use. */
const modelFailures = ["breaker_open", "over_budget", "timed_out", "failed", "refused", "malformed"] as const;
export type ModelFailure = (typeof modelFailures)[number];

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
