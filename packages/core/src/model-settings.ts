import { MusterError } from "@muster/schema";
import { z } from "zod";

export const modelEnvironment = z.object({
  MUSTER_MODEL: z.string().optional().describe("The model's name; without it no text goes to one"),
  MUSTER_REASONING_MODEL: z.string().optional().describe("A stronger model on that server, for plans and research"),
  MUSTER_MODEL_URL: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The model's server, up to and including `/v1`"),
  MUSTER_MODEL_KEY: z.string().trim().optional().describe("Sent to that server as a bearer token"),
  // Node's fetch waits no longer than this for a reply to begin.
  MUSTER_MODEL_TIMEOUT: z.coerce
    .number()
    .positive()
    .max(300)
    .default(60)
    .describe("Seconds for a call with all its attempts, up to 300"),
  MUSTER_MODEL_CONCURRENCY: z.coerce
    .number()
    .int()
    .min(1)
    .max(64)
    .default(4)
    .describe("Calls at once, over all processes; 1 suits a local server"),
  MUSTER_MODEL_DAILY_TOKENS: z.coerce
    .number()
    .int()
    .min(0)
    .default(1_000_000)
    .describe("No call starts once a UTC day has cost this much"),
  MUSTER_MODEL_REPLY_TOKENS: z.coerce
    .number()
    .int()
    .min(16)
    .default(4096)
    .describe("The longest reply, thinking included"),
  MUSTER_MODEL_TEMPERATURE: z.coerce
    .number()
    .min(0)
    .max(2)
    .optional()
    .describe("Not sent unless set, since some models reject it"),
});

export interface ModelSettings {
  /** By a prompt's tier. */
  names: { standard: string; reasoning: string };
  url: string;
  key?: string;
  /** For a call with all its attempts, in milliseconds. */
  timeout: number;
  concurrency: number;
  dailyTokens: number;
  replyTokens: number;
  temperature?: number;
}

export function modelSettingsOf(set: z.output<typeof modelEnvironment>): ModelSettings | undefined {
  if (!set.MUSTER_MODEL) return undefined;
  // There is no default server: text goes only where the user has said.
  if (!set.MUSTER_MODEL_URL) {
    throw new MusterError("invalid", "MUSTER_MODEL needs MUSTER_MODEL_URL, such as http://127.0.0.1:11434/v1.");
  }
  return {
    names: { standard: set.MUSTER_MODEL, reasoning: set.MUSTER_REASONING_MODEL ?? set.MUSTER_MODEL },
    url: set.MUSTER_MODEL_URL,
    key: set.MUSTER_MODEL_KEY,
    timeout: Math.ceil(set.MUSTER_MODEL_TIMEOUT * 1000),
    concurrency: set.MUSTER_MODEL_CONCURRENCY,
    dailyTokens: set.MUSTER_MODEL_DAILY_TOKENS,
    replyTokens: set.MUSTER_MODEL_REPLY_TOKENS,
    temperature: set.MUSTER_MODEL_TEMPERATURE,
  };
}
