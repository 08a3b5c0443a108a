import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject, onTestFinished } from "vitest";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const cliEntry = inject("cliEntry");
/** What every process of a test starts from: nothing of the developer's, and this run's temporary folder. */
export const baseEnv = {
  PATH: process.env.PATH,
  TMPDIR: tmpdir(),
  NODE_COMPILE_CACHE: join(tmpdir(), "compile-cache"),
  MUSTER_HOME: join(tmpdir(), "muster-no-such-home"),
};

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "muster-scratch-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts `muster` as a process of its own, which is killed if it outlives the test. */
export function spawnMuster(args: string[], env: Record<string, string | undefined>) {
  const child = spawn(process.execPath, [cliEntry, ...args], { env: { ...baseEnv, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = once(child, "close").then(([code]) => ({ code: code as number | null, ...output }));
  return { child, output, ended };
}

export async function cli(args: string[], env: Record<string, string | undefined>, input = "") {
  const { child, ended } = spawnMuster(args, env);
  child.stdin.on("error", () => {}).end(input);
  const result = await ended;
  return { ...result, json: () => JSON.parse(result.stdout) };
}
