import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import { initStore } from "@muster/core/members/init";
import type { Settings } from "@muster/core/settings";
import { createClient } from "@muster/schema/client";
import { MusterError } from "@muster/schema/errors";
import { shipped } from "@muster/schema/shipped";
import { askPostgres } from "@muster/store/connect";
import { readLocalAccess, saveLocalAccess } from "./access.ts";
import { apiIsReady, freePort, localUrl, stackIsReady } from "./address.ts";
import { awaitDaemon, pidOf, startDaemon } from "./daemons.ts";
import { stopStack } from "./down.ts";
import { appNames, externalServers, type Launch, readLaunch, saveLaunch, startApp } from "./launch.ts";
import { stackPath } from "./layout.ts";
import { withLock } from "./lock.ts";
import { askRedis } from "./probes.ts";
import { readRecord, writeRecord } from "./records.ts";
import { requireRoom } from "./room.ts";
import { startServers } from "./servers.ts";
import { type StackStatus, status } from "./status.ts";

/** Postgres writes its log in files of 16 MiB. */
const MEGABYTES_TO_START = 20;

/**
 * Starts the local stack in the background and returns when it is ready. A stack that is whole is left as it is;
 * one that is broken, or whose token was revoked, is stopped first. Port 0 takes any free port.
 */
export function up(settings: Settings, entry = process.argv[1] ?? ""): Promise<StackStatus & { started: boolean }> {
  const { home } = settings;
  const launch: Launch = { muster: [process.execPath, realpathSync(entry)], asked: askedFor(settings) };
  return withLock(home, "stack", async () => {
    const before = await status(home);
    if (pidOf(home, "supervisor")) refuseOtherSettings(before, launch);
    if (before.state === "running" && !(await isLocalTokenRefused(home))) return { ...before, started: false };
    // What is still running comes back by itself once there is room. Stopped, it would stay down.
    requireRoom(stackPath(home), MEGABYTES_TO_START);
    await stopStack(home);
    try {
      await start(settings, launch);
    } catch (error) {
      await stopStack(home);
      throw error;
    }
    return { ...(await status(home)), started: true };
  });
}

async function isLocalTokenRefused(home: string): Promise<boolean> {
  const access = readLocalAccess(home);
  if (!access) return true;
  return createClient(access)("member_me", {}).then(
    () => false,
    (error: MusterError) => error.code === "unauthorized",
  );
}

function askedFor(settings: Settings): Launch["asked"] {
  return {
    MUSTER_HOST: settings.host,
    MUSTER_PORT: String(settings.port),
    MUSTER_DATABASE_URL: settings.databaseUrl,
    MUSTER_REDIS_URL: settings.redisUrl,
    MUSTER_SECRET_KEY: settings.secretKey,
    MUSTER_NOW: process.env.MUSTER_NOW || undefined,
    MUSTER_MODEL: settings.model?.names.standard,
    MUSTER_MODEL_URL: settings.model?.url,
  };
}

function refuseOtherSettings({ home, url }: StackStatus, { asked }: Launch): void {
  const running = readLaunch(home)?.asked;
  const changed = Object.keys(asked).filter((name) => asked[name] !== running?.[name]);
  if (changed.length === 0) return;
  throw new MusterError(
    "conflict",
    `Muster is already running at ${url} with another ${changed.join(" and ")}. To change that, run "muster down" first.`,
  );
}

async function start(settings: Settings, launch: Launch): Promise<void> {
  const { home, host, zone, owner } = settings;
  const port = await freePort(host, settings.port);
  const url = localUrl(host, port);
  if (settings.databaseUrl) await askPostgres(settings.databaseUrl);
  if (settings.redisUrl) await askRedis(settings.redisUrl, (redis) => redis.ping());
  saveLaunch(home, launch);
  const { databaseUrl, redisUrl } = await startServers(home, externalServers(launch));
  const knownToken = readLocalAccess(home)?.token;
  const { token } = await initStore({ databaseUrl, zone, owner, knownToken });
  saveLocalAccess(home, { url, token });

  const env = {
    ...process.env,
    MUSTER_HOME: home,
    MUSTER_HOST: host,
    MUSTER_PORT: String(port),
    MUSTER_DATABASE_URL: databaseUrl,
    MUSTER_REDIS_URL: redisUrl,
    MUSTER_SECRET_KEY: settings.secretKey ?? localSecretKey(home),
    // An offset gives every process one clock, however late it starts or restarts.
    MUSTER_NOW: undefined,
    MUSTER_CLOCK_OFFSET_MS: String(settings.clockOffset),
  };
  for (const name of appNames) await startApp(home, launch, name, env);
  await awaitDaemon(home, "api", () => !pidOf(home, "worker") || apiIsReady(url));
  await awaitDaemon(home, "worker", () => stackIsReady(url));
  await startDaemon(home, "supervisor", [process.execPath, shipped.supervisor, home], env);
  const isWatching = (): boolean => readRecord<{ pid: number }>(home, "watching")?.pid === pidOf(home, "supervisor");
  await awaitDaemon(home, "supervisor", isWatching);
}

/** Made once and kept for good: stored credentials are lost with it. */
function localSecretKey(home: string): string {
  const saved = readRecord<{ key: string }>(home, "secret");
  if (saved) return saved.key;
  const key = randomBytes(32).toString("base64url");
  writeRecord(home, "secret", { key });
  return key;
}
