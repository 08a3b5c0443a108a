import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Settings } from "@muster/core/settings";
import { messageOf } from "@muster/schema/errors";
import { askPostgres } from "@muster/store/connect";
import { postgresAccount } from "./account.ts";
import { freePort } from "./address.ts";
import { stackPath } from "./layout.ts";
import { postgresFor } from "./postgres.ts";
import { askRedis } from "./probes.ts";
import { findRedis, oldestPostgres, type Program } from "./programs.ts";
import { requireRoom } from "./room.ts";
import { status } from "./status.ts";

export interface Finding {
  name: string;
  ok: boolean;
  detail: string;
}

const LEAST_FREE_MEGABYTES = 500;

/** Each check says what it found, or throws what is wrong and the way out. */
const checks: Record<string, (settings: Settings) => string | Promise<string>> = {
  home: ({ home }) => checkHome(home),
  postgres: ({ home, databaseUrl }) => (databaseUrl ? checkTeamPostgres(databaseUrl) : checkOwnPostgres(home)),
  redis: ({ redisUrl }) => (redisUrl ? checkTeamRedis(redisUrl) : describe(findRedis())),
  model: async ({ model, home }) =>
    model ? (await import("../model.ts")).checkModels(model, home) : "none is set; the built-in judge decides",
  stack: checkStack,
};

/** Looks at everything that `up` needs, and changes nothing. */
export async function doctor(settings: Settings): Promise<{ ok: boolean; findings: Finding[] }> {
  const findings = await Promise.all(
    Object.entries(checks).map(async ([name, check]) => {
      try {
        return { name, ok: true, detail: await check(settings) };
      } catch (error) {
        return { name, ok: false, detail: messageOf(error) };
      }
    }),
  );
  return { ok: findings.every(({ ok }) => ok), findings };
}

function checkHome(home: string): string {
  let folder = stackPath(home);
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(`${folder}/`, constants.W_OK);
  } catch {
    throw new Error(`${folder} is not a folder that you can write to. Set MUSTER_HOME to one.`);
  }
  const free = requireRoom(folder, LEAST_FREE_MEGABYTES);
  return `${home}, ${(free / 1000).toFixed(1)} GB free`;
}

function checkOwnPostgres(home: string): string {
  postgresAccount();
  return describe(postgresFor(home));
}

function describe({ path, major, minor }: Program): string {
  return `${major}.${minor} at ${path}`;
}

async function checkTeamPostgres(url: string): Promise<string> {
  const server = await askPostgres(url);
  if (Number.parseInt(server.version, 10) < oldestPostgres) {
    throw new Error(`Postgres ${server.version} is too old. Upgrade it to ${oldestPostgres} or later.`);
  }
  if (server.fsync !== "on") throw new Error("Postgres runs with fsync off, so a crash loses signals. Turn it on.");
  return `${server.version} at MUSTER_DATABASE_URL`;
}

async function checkTeamRedis(url: string): Promise<string> {
  const info = await askRedis(url, (redis) => redis.info());
  if (!info.includes("maxmemory_policy:noeviction")) {
    throw new Error("Redis may evict keys, which breaks the queues. Set its maxmemory-policy to noeviction.");
  }
  return `${/redis_version:(\S+)/.exec(info)?.[1]} at MUSTER_REDIS_URL`;
}

async function checkStack({ home, host, port }: Settings): Promise<string> {
  const { state, url, processes } = await status(home);
  if (state === "running") return `running at ${url}`;
  if (state === "stopped") return `stopped; port ${await freePort(host, port)} is free`;
  const dead = processes.filter(({ pid }) => !pid).map(({ name }) => name);
  const fault = dead.length > 0 ? `Not running: ${dead.join(", ")}` : "The API or the worker cannot do its work";
  throw new Error(`${fault}. Look in ${stackPath(home, "logs")}, then run "muster up".`);
}
