// The process that `muster up` leaves behind. It restarts what dies and keeps the logs short.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@muster/schema/errors";
import { birthOf } from "./birth.ts";
import { type DaemonName, daemonNames, pidOf } from "./daemons.ts";
import { appNames, externalServers, type Launch, privateServers, readLaunch, startApp } from "./launch.ts";
import { trimLog } from "./logs.ts";
import { writeRecord } from "./records.ts";
import { startServers } from "./servers.ts";
import { socketFolder } from "./sockets.ts";

const TICK_MS = 500;
const LONGEST_PAUSE_MS = 10_000;

async function supervise(home: string, launch: Launch): Promise<void> {
  const watching = Promise.all([
    ...privateServers(launch).map((name) => keepAlive(home, name, () => startServers(home, externalServers(launch)))),
    ...appNames.map((name) => keepAlive(home, name, () => startApp(home, launch, name, process.env))),
    keepHouse(home),
  ]);
  // `up` waits for this: until now, a home that was deleted would have left its processes behind.
  writeRecord(home, "watching", { pid: process.pid });
  await watching;
}

/** Restarts a daemon, ever more slowly while it keeps dying young. It ends with the home, since `down` then cannot. */
async function keepAlive(home: string, name: DaemonName, start: () => Promise<unknown>): Promise<void> {
  let pauseMs = 0;
  while (readLaunch(home)) {
    const startedAt = performance.now();
    await watch(home, name);
    pauseMs = performance.now() - startedAt > LONGEST_PAUSE_MS ? 0 : Math.min(2 * pauseMs + TICK_MS, LONGEST_PAUSE_MS);
    await sleep(pauseMs);
    if (!readLaunch(home)) return;
    report(`${name} is not running; starting it again`);
    await start().catch((error) => report(messageOf(error)));
  }
}

/** Returns when the daemon has died, or has been told to because its home was deleted. */
async function watch(home: string, name: DaemonName): Promise<void> {
  const pid = pidOf(home, name);
  if (!pid) return;
  const birth = birthOf(pid);
  while (birth && birthOf(pid) === birth) {
    if (!readLaunch(home)) return void process.kill(pid, "SIGTERM");
    await sleep(TICK_MS);
  }
}

async function keepHouse(home: string): Promise<void> {
  while (readLaunch(home)) {
    try {
      for (const name of daemonNames) trimLog(home, name);
      // Cleaners of /tmp remove the link to the sockets.
      socketFolder(home);
    } catch (error) {
      report(messageOf(error));
    }
    await sleep(2 * TICK_MS);
  }
}

function report(message: string): void {
  console.error(`${new Date().toISOString()} ${message}`);
}

// Its log may lie on a full disk, which is when it is needed most.
process.stderr.on("error", () => {});
// A handler runs between steps, so a daemon is never started but left off the record.
process.on("SIGTERM", () => process.exit());

const [home = ""] = process.argv.slice(2);
const launch = readLaunch(home);
if (launch) await supervise(home, launch);
