import { readLocalAccess } from "./access.ts";
import { stackIsReady } from "./address.ts";
import { type DaemonName, pidOf } from "./daemons.ts";
import { appNames, privateServers, readLaunch } from "./launch.ts";
import { logPath } from "./logs.ts";

export interface StackStatus {
  /** `degraded` means that some parts run, and others do not or cannot do their work. */
  state: "running" | "degraded" | "stopped";
  home: string;
  url: string | null;
  processes: { name: DaemonName; pid: number | null; log: string }[];
}

export async function status(home: string): Promise<StackStatus> {
  const launch = readLaunch(home);
  const names = launch ? [...privateServers(launch), ...appNames, "supervisor" as const] : [];
  const processes = names.map((name) => ({ name, pid: pidOf(home, name) ?? null, log: logPath(home, name) }));
  if (processes.every(({ pid }) => !pid)) return { state: "stopped", home, url: null, processes };
  const url = readLocalAccess(home)?.url ?? null;
  const whole = url && processes.every(({ pid }) => pid) && (await stackIsReady(url));
  return { state: whole ? "running" : "degraded", home, url, processes };
}
