import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { MusterError } from "@muster/schema/errors";
import { birthOf } from "./birth.ts";
import { stackPath } from "./layout.ts";
import { openLog, quoteLog } from "./logs.ts";
import { readRecord, writeRecord } from "./records.ts";
import { waitUntil } from "./wait.ts";

/** The signal that makes each daemon finish cleanly. On SIGTERM Postgres would wait for its clients to leave. */
const stopSignals = {
  supervisor: "SIGTERM",
  api: "SIGTERM",
  worker: "SIGTERM",
  postgres: "SIGINT",
  redis: "SIGTERM",
} as const;

export type DaemonName = keyof typeof stopSignals;
export type Command = [program: string, ...args: string[]];

export const daemonNames = Object.keys(stopSignals) as DaemonName[];

const STOP_TIMEOUT_MS = 30_000;
/** Long enough for Postgres to replay its log after a crash. */
const START_TIMEOUT_MS = 120_000;

/** The daemon's process id, if the very process that was started still lives. */
export function pidOf(home: string, name: DaemonName): number | undefined {
  const record = readRecord<{ pid: number; birth?: string }>(home, `pids/${name}`);
  return record?.birth && record.birth === birthOf(record.pid) ? record.pid : undefined;
}

/** Starts a process that outlives the caller, and notes which one it is. */
export async function startDaemon(
  home: string,
  name: DaemonName,
  [program, ...args]: Command,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const log = openLog(home, name);
  const child = spawn(program, args, { cwd: stackPath(home), env, detached: true, stdio: ["ignore", log, log] });
  closeSync(log);
  child.unref();
  try {
    if (child.pid) writeRecord(home, `pids/${name}`, { pid: child.pid, birth: birthOf(child.pid) });
  } catch (error) {
    // Nothing could find or stop a daemon that is not on record.
    child.kill("SIGKILL");
    throw error;
  }
  await once(child, "spawn");
}

export async function awaitDaemon(
  home: string,
  name: DaemonName,
  isReady: () => boolean | Promise<boolean>,
): Promise<void> {
  const settled = await waitUntil(() => !pidOf(home, name) || isReady(), START_TIMEOUT_MS);
  if (settled && pidOf(home, name)) return;
  const fault = settled ? "stopped while starting" : `was not ready after ${START_TIMEOUT_MS / 1000} seconds`;
  throw new MusterError("unavailable", `Muster's ${name} ${fault}. ${quoteLog(home, name)}`);
}

/** Stops a daemon, by force if it will not go. False means that it was not running. */
export async function stopDaemon(home: string, name: DaemonName): Promise<boolean> {
  if (!pidOf(home, name)) return false;
  for (const signal of [stopSignals[name], "SIGKILL"] as const) {
    signalDaemon(home, name, signal);
    if (await waitUntil(() => !pidOf(home, name), STOP_TIMEOUT_MS)) return true;
  }
  throw new MusterError("unavailable", `Muster's ${name} (process ${pidOf(home, name)}) does not stop, even by force.`);
}

function signalDaemon(home: string, name: DaemonName, signal: NodeJS.Signals): void {
  const pid = pidOf(home, name);
  try {
    if (pid) process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
