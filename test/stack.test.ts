import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { readLocalAccess } from "@muster/cli/stack/access";
import { birthOf } from "@muster/cli/stack/birth";
import { pidOf } from "@muster/cli/stack/daemons";
import { doctor } from "@muster/cli/stack/doctor";
import { down } from "@muster/cli/stack/down";
import { stackPath } from "@muster/cli/stack/layout";
import { status } from "@muster/cli/stack/status";
import { up } from "@muster/cli/stack/up";
import { readSettings } from "@muster/core/settings";
import { createClient } from "@muster/schema/client";
import { expect, inject, onTestFinished, test } from "vitest";
import { sparePort } from "./support/ports.ts";
import { cliEntry } from "./support/processes.ts";

const patiently = { timeout: 60_000 };

function newSettings(env = {}) {
  const home = mkdtempSync(join(tmpdir(), "muster home "));
  onTestFinished(async () => {
    await down(home);
    rmSync(home, { recursive: true, force: true });
  });
  return readSettings({ MUSTER_HOME: home, MUSTER_PORT: "0", ...env });
}

async function call(home, path, body?) {
  const { url, token } = readLocalAccess(home);
  const response = await fetch(url + path, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.json();
}

async function triage(home, id, title) {
  const run = await call(home, "/runs", { signals: [{ source: "tracker", kind: "issue", id, title }] });
  expect(await call(home, `/runs/${run.id}?wait=60`)).toMatchObject({ counts: { created: 1 } });
}

async function kill(home, names) {
  const pids = names.map((name) => pidOf(home, name));
  for (const pid of pids) process.kill(pid, "SIGKILL");
  await expect.poll(() => pids.filter(birthOf), patiently).toEqual([]);
}

test("two ups at once start one stack, which triages on the given clock and goes down whole", async () => {
  const settings = newSettings({ MUSTER_NOW: "2031-03-04T09:00:00Z" });
  const { home } = settings;
  const [first, second] = await Promise.all([up(settings, cliEntry), up(settings, cliEntry)]);
  expect([first.started, second.started]).toEqual([true, false]);
  expect(second).toMatchObject({ state: "running", processes: first.processes });
  expect(await doctor(settings)).toMatchObject({ ok: true });

  await triage(home, "1", "Invoices print without a total");
  const events = await call(home, "/events");
  expect(new Set(events.items.map(({ at }) => at.slice(0, 10)))).toEqual(new Set(["2031-03-04"]));

  const records = readdirSync(stackPath(home)).filter((name) => name.endsWith(".json"));
  expect(new Set(records.map((name) => statSync(stackPath(home, name)).mode & 0o777))).toEqual(new Set([0o600]));
  await expect(up({ ...settings, port: 1 }, cliEntry)).rejects.toThrow(/already running .* MUSTER_PORT.*muster down/);

  expect((await down(home)).stopped).toEqual(["supervisor", "api", "worker", "redis", "postgres"]);
  expect(first.processes.filter(({ pid }) => birthOf(pid))).toEqual([]);
  expect(await status(home)).toMatchObject({ state: "stopped", url: null });
});

test("killed parts come back, by themselves or with the next up, and token and tasks remain", async () => {
  const settings = newSettings({ MUSTER_PORT: String(await sparePort()) });
  const { home } = settings;
  await up(settings, cliEntry);
  const { token } = readLocalAccess(home);
  await triage(home, "1", "Invoices print without a total");

  await kill(home, ["postgres", "redis", "api", "worker"]);
  await expect.poll(() => status(home), patiently).toMatchObject({ state: "running" });
  await triage(home, "2", "The search box forgets its filters");

  const orphan = pidOf(home, "api");
  await kill(home, ["supervisor", "postgres"]);
  expect((await doctor(settings)).findings).toContainEqual({
    name: "stack",
    ok: false,
    detail: expect.stringMatching(/Not running: postgres.*supervisor/),
  });
  const { processes } = await up(settings, cliEntry);
  expect(birthOf(orphan)).toBeUndefined();
  expect(readLocalAccess(home).token).toBe(token);
  expect((await call(home, "/tasks")).items).toHaveLength(2);

  // With its home deleted, a stack could not be stopped by `down`, so it stops itself.
  rmSync(home, { recursive: true, maxRetries: 3 });
  await expect.poll(() => processes.filter(({ pid }) => birthOf(pid)), patiently).toEqual([]);
});

test("the local token is replaced when it is revoked here, and by the next up when it is revoked elsewhere", async () => {
  const settings = newSettings();
  const { home } = settings;
  const asOwner = () => createClient(readLocalAccess(home));
  await up(settings, cliEntry);
  const leaked = asOwner();
  await promisify(execFile)(process.execPath, [cliEntry, "token", "revoke", "1"], { env: { MUSTER_HOME: home } });
  await expect(leaked("member_me", {})).rejects.toThrow("muster up");

  const { name, token_id } = await asOwner()("member_me", {});
  await asOwner()("token_create", { name: "laptop", scope: "admin", member: name });
  await asOwner()("token_revoke", { id: token_id });
  await up(settings, cliEntry);
  expect(await asOwner()("member_me", {})).toMatchObject({ name, scope: "admin" });
});

test("up names a port that is taken, and starts nothing", async () => {
  const occupant = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void occupant.close());
  await once(occupant, "listening");
  const { port } = occupant.address();
  const settings = newSettings({ MUSTER_PORT: String(port) });
  await expect(up(settings, cliEntry)).rejects.toThrow(`Port ${port} on 127.0.0.1 is taken`);
  expect(existsSync(stackPath(settings.home, "postgres"))).toBe(false);
});

test("a worker that cannot start fails up with its last words, and nothing is left running", async () => {
  const settings = newSettings();
  const broken = join(settings.home, "broken.mjs");
  writeFileSync(
    broken,
    `if (process.argv[2] === "worker") { console.error("no luck"); process.exit(1); }
     await import(${JSON.stringify(cliEntry)});`,
  );
  await expect(up(settings, broken)).rejects.toThrow(/worker stopped while starting[\s\S]*no luck/);
  expect(await down(settings.home)).toEqual({ stopped: [] });
});

test("doctor checks a team's servers, and both it and up say why one cannot be reached", async () => {
  const settings = newSettings({ MUSTER_DATABASE_URL: inject("databaseUrl"), MUSTER_REDIS_URL: inject("redisUrl") });
  const faults = async (servers = {}) =>
    (await doctor({ ...settings, ...servers })).findings.filter(({ ok }) => !ok).map(({ detail }) => detail);
  expect(await faults()).toEqual([expect.stringContaining("fsync off")]);

  const nowhere = encodeURIComponent(join(settings.home, "nowhere"));
  const away = { databaseUrl: `postgres:///muster?host=${nowhere}`, redisUrl: `redis://?path=${nowhere}` };
  expect(await faults(away)).toEqual([
    expect.stringContaining("Check MUSTER_DATABASE_URL"),
    expect.stringContaining("Check MUSTER_REDIS_URL"),
  ]);
  await expect(up({ ...settings, redisUrl: away.redisUrl }, cliEntry)).rejects.toThrow("Check MUSTER_REDIS_URL");
});
