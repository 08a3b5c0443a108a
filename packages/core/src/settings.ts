import { userInfo } from "node:os";
import { invalidInput, readInstant, zone } from "@muster/schema";
import { z } from "zod";
import { homeFolder } from "./home.ts";
import { type ModelSettings, modelEnvironment, modelSettingsOf } from "./model/settings.ts";

const environment = z.object({
  MUSTER_HOST: z.string().default("127.0.0.1"),
  MUSTER_PORT: z.coerce.number().int().min(0).max(65535).default(9501),
  MUSTER_DATABASE_URL: z.string().optional(),
  MUSTER_REDIS_URL: z.string().optional(),
  MUSTER_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
  MUSTER_SECRET_KEY: z.string().min(16).optional(),
  MUSTER_TZ: zone.optional(),
  MUSTER_NOW: z.string().optional(),
  MUSTER_CLOCK_OFFSET_MS: z.coerce.number().optional(),
  MUSTER_RATE_LIMIT: z.coerce.number().min(1).default(20_000),
  MUSTER_BACKLOG_LIMIT: z.coerce.number().int().min(1).default(1_000_000),
  MUSTER_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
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
  const parsed = environment.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (!parsed.success) throw invalidInput(parsed.error);
  const set = parsed.data;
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
    owner: env.MUSTER_OWNER || userInfo().username,
    model: modelSettingsOf(set),
  };
}
