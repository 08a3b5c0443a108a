import { mkdtempSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "tsdown";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    cliEntry: string;
  }
}

/** These are hundreds of small files each, and finding them is a third of a process's start. */
const INLINED =
  /^(?:@muster|@modelcontextprotocol|bullmq|chrono-node|drizzle-orm|es-toolkit|fastify|ioredis|openai|zod)(?:\/|$)/;

/** A global set-up: builds the command that tests start some 200 times, in a folder that is laid out as the package. */
export default async function bundleCommand(project: TestProject) {
  const { root } = project.config;
  const folder = mkdtempSync(join(tmpdir(), "package-"));
  for (const name of ["node_modules", "apps", "packages", "examples", ".tools", "package.json"]) {
    symlinkSync(join(root, name), join(folder, name));
  }
  const outDir = join(folder, "dist");
  await build({ cwd: root, outDir, dts: false, deps: { alwaysBundle: [INLINED] }, logLevel: "error" });
  project.provide("cliEntry", join(outDir, "muster.js"));
}
