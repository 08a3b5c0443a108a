import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pidOf } from "@muster/cli/stack/daemons";
import { sumBy } from "es-toolkit";
import { cliEntry } from "./deployment.ts";
import { line, type Measure, milliseconds } from "./measure.ts";

const SETTLING = 15_000;
const WATCHED = 30_000;
const PARTS = ["api", "worker", "postgres", "redis", "supervisor"] as const;

/** Of a process and its children, living and ended. Linux counts in hundredths of a second. */
function cpuMilliseconds(pid: number): number {
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 15) ?? [];
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  return sumBy(ticks, Number) * 10 + sumBy(children.map(Number), cpuMilliseconds);
}

/** `muster up` in a home of its own, and what that stack then uses while nothing happens. */
export const upAndIdle: Measure = async function* (rig) {
  const home = mkdtempSync(join(rig.home, "idle-"));
  const env = { PATH: process.env.PATH, MUSTER_HOME: home, MUSTER_PORT: "0" };
  const muster = (command: string): Promise<number> =>
    milliseconds(() => execFileSync(process.execPath, [cliEntry, command], { env, stdio: "pipe" }));
  try {
    const [first, , again] = [await muster("up"), await muster("down"), await muster("up")];
    yield line`muster up: ${first / 1000} s the first time, then ${again / 1000} s`;
    if (!existsSync("/proc")) return;
    await sleep(SETTLING);
    const parts = PARTS.map((name) => ({ name, pid: pidOf(home, name) ?? 0 }));
    const before = parts.map(({ pid }) => cpuMilliseconds(pid));
    await sleep(WATCHED);
    const shares = parts.map(
      ({ name, pid }, place) => line`${name} ${((cpuMilliseconds(pid) - (before[place] ?? 0)) / WATCHED) * 100}%`,
    );
    yield `Idle, of one core: ${shares.join(", ")}`;
  } finally {
    await muster("down");
  }
};
