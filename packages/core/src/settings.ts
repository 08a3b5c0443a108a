import { userInfo } from "node:os";
import { parseInput, readInstant, zone } from "@muster/schema";
import { attempt } from "es-toolkit";
import { z } from "zod";
import { homeFolder } from "./home.ts";
import { type ModelSettings, modelEnvironment, modelSettingsOf } from "./model-settings.ts";

/** Every variable. A client command reads the first four by itself, to start without zod. */
export const environment = z.object({
  MUSTER_HOME: z.string().optional().describe("The local data folder; else `muster` in the user's data folder"),
  MUSTER_URL: z.string().optional().describe("The server that commands talk to; else the local one"),
  MUSTER_TOKEN: z.string().optional().describe("A token for that server; else the local owner's"),
  MUSTER_ACTOR: z.string().optional().describe("Makes commands act as that agent"),
  MUSTER_OWNER: z.string().optional().describe("The first member of a new store; else the user's login name"),
  MUSTER_HOST: z.string().default("127.0.0.1").describe("Where the API listens"),
  MUSTER_PORT: z.coerce.number().int().min(0).max(65535).default(9501).describe("The API's port; 0 takes any free one"),
  MUSTER_DATABASE_URL: z.string().optional().describe("A team's Postgres, in place of the private one"),
  MUSTER_REDIS_URL: z.string().optional().describe("A team's Redis or Valkey, in place of the private one"),
  MUSTER_PUBLIC_URL: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The address that others use, in sign-in links and webhook URLs"),
  MUSTER_SECRET_KEY: z.string().min(16).optional().describe("Encrypts stored credentials; `muster up` makes its own"),
  MUSTER_TZ: zone.optional().describe("The team's zone for a new store and for `preview`; else the machine's"),
  MUSTER_NOW: z.string().optional().describe("Where the clock starts, to replay another day"),
  MUSTER_CLOCK_OFFSET_MS: z.coerce
    .number()
    .optional()
    .describe("How far the clock is ahead; `muster up` sets it for its processes"),
  MUSTER_RATE_LIMIT: z.coerce
    .number()
    .min(1)
    .default(20_000)
    .describe("Calls a second by one member, in one API process"),
  MUSTER_BACKLOG_LIMIT: z.coerce
    .number()
    .int()
    .min(1)
    .default(1_000_000)
    .describe("Deliveries that may wait for triage"),
  MUSTER_LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"])
    .default("info")
    .describe("debug, info, warn, error or silent"),
  ...modelEnvironment.shape,
});

export interface Settings {
  home: string;
  host: string;
  port: number;
  databaseUrl?: string;
  redisUrl?: string;
  publicUrl?: string;
  secretKey?: string;
  zone: string;
  /** How far Muster's clock is ahead of the machine's, in milliseconds. */
  clockOffset: number;
  /** Calls a second, for each member in each API process. */
  rateLimit: number;
  /** Deliveries that may wait for triage. */
  backlogLimit: number;
  logLevel: string;
  /** The first member of a new store. */
  owner: string;
  model?: ModelSettings;
}

export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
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
    clockOffset: set.MUSTER_CLOCK_OFFSET_MS ?? (start ? start - Date.now() : 0),
    rateLimit: set.MUSTER_RATE_LIMIT,
    backlogLimit: set.MUSTER_BACKLOG_LIMIT,
    logLevel: set.MUSTER_LOG_LEVEL,
    // A container may run under a user id that has no name.
    owner: set.MUSTER_OWNER ?? attempt(() => userInfo().username)[1] ?? "owner",
    model: modelSettingsOf(set),
  };
}

export function publicUrlOf({ publicUrl, host, port }: Settings): string {
  const reachable = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host;
  return publicUrl ?? `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}
