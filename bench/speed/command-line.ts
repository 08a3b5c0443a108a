import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "tsdown";
import { cliEntry } from "./deployment.ts";
import { line, type Measure, medians, milliseconds } from "./measure.ts";
import { backlogOf, type IssueSignal, reportsOf } from "./reports.ts";

const TASKS = 10_000;

const uuidOf = (id: string): string => `00000000-0000-4000-8000-${id.replace(/\D/g, "").padStart(12, "0")}`;

/** Titles and dependencies only: bodies as annotations would slow it down. */
function asTaskwarrior({ id, title, blocked_by }: IssueSignal): object {
  return { uuid: uuidOf(id), status: "pending", description: title, depends: blocked_by?.map(uuidOf) };
}

/** `muster next` as a whole process, beside Taskwarrior's `task next` on the same tasks and a Node that does nothing. */
export const nextCommand: Measure = async function* (rig) {
  if (spawnSync("task", ["--version"]).error) return yield "Install Taskwarrior to compare muster next with it.";
  await using muster = await rig.serve(TASKS);
  const home = mkdtempSync(join(rig.home, "next-"));
  const env = {
    ...{ PATH: process.env.PATH, MUSTER_HOME: home, MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token },
    ...{ HOME: home, TASKDATA: home, TASKRC: "/dev/null" },
  };
  const run = async (program: string, args: string[], input?: string): Promise<unknown> =>
    execFileSync(program, args, { env, input, stdio: "pipe", maxBuffer: 2 ** 26 });
  await run("task", ["import"], JSON.stringify(backlogOf(rig.texts, TASKS).map(asTaskwarrior)));

  // The command as it is installed.
  const root = join(import.meta.dirname, "../..");
  await build({ cwd: root, dts: false, logLevel: "error" });

  const [peer] = await medians(3, [() => run("task", ["next"])]);
  const [own, node] = await medians(30, [
    () => run(process.execPath, [join(root, "dist/muster.js"), "next"]),
    () => run(process.execPath, ["-e", "0"]),
  ]);
  yield line`muster next at ${TASKS} tasks, median: ${own} ms, ${own / node}× the ${node} ms of node -e 0; task next: ${peer} ms, ${peer / own}× as long`;
};

/** `muster preview` as a whole process, at two sizes to show how it grows. */
export const previewCommand: Measure = async function* (rig) {
  for (const count of [1000, 10_000]) {
    const file = join(rig.home, "reports.json");
    writeFileSync(file, JSON.stringify(reportsOf(rig.texts, count)));
    const time = await milliseconds(() =>
      execFileSync(process.execPath, [cliEntry, "preview", file], { stdio: "ignore" }),
    );
    yield line`muster preview of ${count} reports: ${time / 1000} s`;
  }
};
