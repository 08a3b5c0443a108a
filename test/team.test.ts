import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { buildApp } from "@muster/api";
import { apiIsReady } from "@muster/cli/stack/address";
import { createClient } from "@muster/schema/client";
import { expect, inject, onTestFinished, test } from "vitest";
import { contentsOf } from "./fixtures/contents.ts";
import { populate } from "./fixtures/populate.ts";
import { createDatabase } from "./support/databases.ts";
import { eventually, startMuster } from "./support/muster.ts";
import { sparePort } from "./support/ports.ts";
import { baseEnv, cliEntry, repository, scratchFolder, spawnMuster } from "./support/processes.ts";

function commandsUnder(heading: string) {
  const page = readFileSync(join(repository, "docs/team.md"), "utf8");
  return page
    .split(`## ${heading}\n`)[1]
    .split(/```(?:sh)?\n/)[1]
    .trim()
    .split("\n");
}

test("the manual's backup and restore, as written, bring a store back in a new database", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "muster"), `#!/bin/sh\nexec "${process.execPath}" "${cliEntry}" "$@"\n`, { mode: 0o700 });
  const shell = async (lines: string[], env: object) => {
    const options = { cwd: folder, env: { ...baseEnv, PATH: `${folder}:${baseEnv.PATH}`, ...env } };
    return (await promisify(execFile)("sh", ["-ec", lines.join("\n")], options)).stdout;
  };
  const old = await startMuster({ worker: false });
  const worker = old.addWorker();
  await populate(old);
  await worker.stop();
  await shell(commandsUnder("Back up"), old.env);

  const port = await sparePort();
  const url = `http://127.0.0.1:${port}`;
  const database = await createDatabase(inject("databaseUrl"), `restored_${crypto.randomUUID().slice(0, 8)}`);
  const env = { ...old.env, MUSTER_DATABASE_URL: database, MUSTER_PORT: String(port), MUSTER_URL: url };
  const [init, ...rest] = commandsUnder("Restore");
  const token = await shell([init, 'printf %s "$MUSTER_TOKEN"'], env);
  spawnMuster(["api"], env);
  await eventually(async () => expect(await apiIsReady(url)).toBe(true));
  expect(await shell(rest, { ...env, MUSTER_TOKEN: token })).toMatch(/github.*\n.*\bics\b.*\n.*\bci\b/);

  const api = createClient({ url, token });
  const { source_list: _, webhook_list: __, ...withNoSecret } = await contentsOf(old.api);
  expect(await contentsOf(api)).toMatchObject(withNoSecret);
  spawnMuster(["worker"], env);
  const { id } = await api("run_start", { full: true });
  expect(await api("run_show", { id, wait: 100 })).toMatchObject({ status: "completed" });
});

test("behind a TLS proxy, links and the cookie use the public address, and other names are refused", async () => {
  const origin = "https://muster.example.com";
  const { runtime, token } = await startMuster({ worker: false, env: { MUSTER_PUBLIC_URL: origin } });
  const app = await buildApp(runtime);
  onTestFinished(() => app.close());
  const post = (url: string, payload: object, host = "muster.example.com") =>
    app.inject({ method: "POST", url, payload, headers: { host, origin, authorization: `Bearer ${token}` } });
  const [address, code] = (await post("/sign-ins", {})).json().url.split("#sign-in=");
  expect(address).toBe(`${origin}/`);
  expect((await post("/session", { code }, "other.example.com")).statusCode).toBe(403);
  expect((await post("/session", { code })).cookies).toMatchObject([{ secure: true, httpOnly: true }]);
});
