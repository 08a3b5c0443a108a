import { userInfo } from "node:os";
import { MusterError, modelDefaults, parseInput, readInstant, zone } from "@muster/schema";
import { attempt } from "es-toolkit";
import { z } from "zod";
import { homeFolder } from "./home.ts";

const number = z.coerce.number();
const integer = number.int();
const webAddress = z.url({ protocol: /^https?$/ });

/** Every variable. A client command reads the first four by itself, to start without zod. */
export const environment = z.object({
  MUSTER_HOME: z.string().optional().describe("The local data folder; else `muster` in the user's data folder"),
  MUSTER_URL: z.string().optional().describe("The server that commands talk to; else the local one"),
  MUSTER_TOKEN: z.string().optional().describe("A token for that server; else the local owner's"),
  MUSTER_ACTOR: z.string().optional().describe("Makes commands act as that agent"),
  MUSTER_OWNER: z.string().optional().describe("The first member of a new store; else the user's login name"),
  MUSTER_HOST: z.string().default("127.0.0.1").describe("Where the API listens"),
  MUSTER_PORT: integer.min(0).max(65535).default(9501).describe("The API's port; 0 takes any free one"),
  MUSTER_DATABASE_URL: z.string().optional().describe("A team's Postgres, in place of the private one"),
  MUSTER_REDIS_URL: z.string().optional().describe("A team's Redis or Valkey, in place of the private one"),
  MUSTER_PUBLIC_URL: webAddress.optional().describe("The address that others use, in sign-in links and webhook URLs"),
  MUSTER_SECRET_KEY: z.string().min(16).optional().describe("Encrypts stored credentials; `muster up` makes its own"),
  MUSTER_TZ: zone.optional().describe("The team's zone for a new store and for `preview`; else the machine's"),
  MUSTER_NOW: z.string().optional().describe("Where the clock starts, to replay another day"),
  MUSTER_CLOCK_OFFSET_MS: number
    .optional()
    .describe("How far the clock is ahead; `muster up` sets it for its processes"),
  MUSTER_RATE_LIMIT: number.min(1).default(20_000).describe("Calls a second by one member, in one API process"),
  MUSTER_BACKLOG_LIMIT: integer.min(1).default(1_000_000).describe("Deliveries that may wait for triage"),
  MUSTER_LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"])
    .default("info")
    .describe("debug, info, warn, error or silent"),

  MUSTER_MODEL: z.string().optional().describe("The model's name; without it no text goes to one"),
  MUSTER_REASONING_MODEL: z.string().optional().describe("A stronger model on that server, for plans and research"),
  MUSTER_MODEL_URL: webAddress.optional().describe("The model's server, up to and including `/v1`"),
  MUSTER_MODEL_KEY: z.string().trim().optional().describe("Sent to that server as a bearer token"),
  // Node's fetch waits no longer than this for a reply to begin.
  MUSTER_MODEL_TIMEOUT: number
    .positive()
    .max(300)
    .default(modelDefaults.timeout / 1000)
    .describe("Seconds for a call with all its attempts, up to 300"),
  MUSTER_MODEL_CONCURRENCY: integer
    .min(1)
    .max(64)
    .default(4)
    .describe("Calls at once, over all processes; 1 suits a local server"),
  MUSTER_MODEL_DAILY_TOKENS: integer
    .min(0)
    .default(1_000_000)
    .describe("No call starts once a UTC day has cost this much"),
  MUSTER_MODEL_CONTEXT_TOKENS: integer
    .min(2048)
    .default(modelDefaults.contextTokens)
    .describe("The most that a request and its reply may have together"),
  MUSTER_MODEL_REPLY_TOKENS: integer
    .min(16)
    .default(modelDefaults.replyTokens)
    .describe("The longest reply, thinking included"),
  MUSTER_MODEL_TEMPERATURE: number
    .min(0)
    .max(2)
    .optional()
    .describe("Not sent unless set, since some models reject it"),
});

export type Settings = ReturnType<typeof readSettings>;
export type ModelSettings = NonNullable<Settings["model"]>;

export function readSettings(env: NodeJS.ProcessEnv = process.env) {
  const set = parseInput(environment, Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  const teamZone = set.MUSTER_TZ ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const start = set.MUSTER_NOW && Date.parse(readInstant(set.MUSTER_NOW, teamZone, "MUSTER_NOW"));
  return {
    home: homeFolder(env),
    host: set.MUSTER_HOST,
    port: set.MUSTER_PORT,
    databaseUrl: set.MUSTER_DATABASE_URL,
    redisUrl: set.MUSTER_REDIS_URL,
    publicUrl: set.MUSTER_PUBLIC_URL?.replace(/\/$/, ""),
    secretKey: set.MUSTER_SECRET_KEY,
    zone: teamZone,
    /** How far Muster's clock is ahead of the machine's, in milliseconds. */
    clockOffset: set.MUSTER_CLOCK_OFFSET_MS ?? (start ? start - Date.now() : 0),
    rateLimit: set.MUSTER_RATE_LIMIT,
    backlogLimit: set.MUSTER_BACKLOG_LIMIT,
    logLevel: set.MUSTER_LOG_LEVEL as string,
    // A container may run under a user id that has no name.
    owner: set.MUSTER_OWNER ?? attempt(() => userInfo().username)[1] ?? "owner",
    model: modelSettingsOf(set),
  };
}

export function publicUrlOf({ publicUrl, host, port }: Settings): string {
  const reachable = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host;
  return publicUrl ?? `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

function modelSettingsOf(set: z.output<typeof environment>) {
  if (!set.MUSTER_MODEL) return undefined;
  // There is no default server: text goes only where the user has said.
  if (!set.MUSTER_MODEL_URL) {
    throw new MusterError("invalid", "MUSTER_MODEL needs MUSTER_MODEL_URL, such as http://127.0.0.1:11434/v1.");
  }
  return {
    /** By a prompt's tier. */
    names: { standard: set.MUSTER_MODEL, reasoning: set.MUSTER_REASONING_MODEL ?? set.MUSTER_MODEL },
    url: set.MUSTER_MODEL_URL,
    key: set.MUSTER_MODEL_KEY,
    /** For a call with all its attempts, in milliseconds. */
    timeout: Math.ceil(set.MUSTER_MODEL_TIMEOUT * 1000),
    concurrency: set.MUSTER_MODEL_CONCURRENCY,
    dailyTokens: set.MUSTER_MODEL_DAILY_TOKENS,
    contextTokens: set.MUSTER_MODEL_CONTEXT_TOKENS,
    replyTokens: set.MUSTER_MODEL_REPLY_TOKENS,
    temperature: set.MUSTER_MODEL_TEMPERATURE,
  };
}
