import { existsSync } from "node:fs";
import { type DaemonName, stopDaemon } from "./daemons.ts";
import { appNames } from "./launch.ts";
import { stackPath } from "./layout.ts";
import { withLock } from "./lock.ts";
import { stopServers } from "./servers.ts";

/** Stops what `up` started in this home, and names what was running. The data stays. */
export async function down(home: string): Promise<{ stopped: DaemonName[] }> {
  if (!existsSync(stackPath(home))) return { stopped: [] };
  return { stopped: await withLock(home, "stack", () => stopStack(home)) };
}

/** The supervisor goes first, or it would restart the rest; the servers go last, so that the apps can drain. */
export async function stopStack(home: string): Promise<DaemonName[]> {
  const stopped: DaemonName[] = [];
  for (const name of ["supervisor", ...appNames] as const) if (await stopDaemon(home, name)) stopped.push(name);
  return [...stopped, ...(await stopServers(home))];
}
