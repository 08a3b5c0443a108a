import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { hashToken } from "@muster/core/secrets";
import { EXPORT_TYPE, MANIFEST_FILE, startOfFile } from "@muster/schema/export";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { cli, repository, scratchFolder } from "./support/processes.ts";
import { SIGNING_SECRET, startReceiver } from "./support/receiver.ts";

const AWKWARD = 'Quotes " and \\ in \u2028 two\r\nlines 🦓 \u001b[31m';

async function exportTo(muster: Muster, ...flags: string[]) {
  const folder = join(scratchFolder(), "the export");
  expect(await cli(["export", folder, ...flags], muster.env)).toMatchObject({ code: 0 });
  return folder;
}

function filesIn(folder: string) {
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const rowsOf = (text = "") =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A store that has been worked in, whose worker has stopped. */
async function workedStore() {
  const muster = await startMuster({ worker: false });
  const worker = muster.addWorker();
  const { api } = muster;
  const [ravi, bot] = [await muster.join("ravi"), await muster.join("bot", "agent")];
  await muster.run([...range(1, 6).map((id) => issue(id, { labels: ["shop"], body: AWKWARD })), { source: "no id" }]);
  await muster.run([issue("X", { title: "Negotiate the okapi contract", labels: ["okapi"], private: true })], ravi);
  await ravi("task_comment", { id: "MU-6", text: "The okapi is in room 4" });
  await ravi("task_depend", { id: "MU-6", on: "MU-1" });
  await ravi("approval_request", { kind: "sign", title: "Sign okapi", task: "MU-6", payload: "okapi" });
  await ravi("plan_show", { date: "today" });
  await api("task_depend", { id: "MU-2", on: "MU-1" });
  await api("task_capture", { text: "Checkout is down", severity: 4, client_key: "checkout" });
  const claims = [await bot("task_claim", { id: "MU-3" }), await bot("task_claim", { id: "MU-5" })];
  await api("task_merge", { id: "MU-5", into: "MU-4" });
  await muster.settled();
  await worker.stop();
  return { muster, ravi, bot, claims: claims.map(({ claim_token }) => claim_token) };
}

test("export, restore and export again gives the same bytes, and the restored store goes on working", async () => {
  const { muster, ravi, claims } = await workedStore();
  const receiver = await startReceiver();
  await muster.api("webhook_add", {
    name: "ci",
    url: `${receiver.url}/hush`,
    types: ["task.created"],
    secret: SIGNING_SECRET,
  });
  await muster.api("task_capture", { text: "Renew the parking permits" });
  await muster.api("run_start", { signals: [issue(7)] });
  await muster.api("task_capture", { text: "The backup disk is full", severity: 4 });
  await eventually(async () => expect(await muster.sql`select from runs where enqueued_at is null`).toHaveLength(0));
  muster.runtime.dispatcher.redis.disconnect();
  const backup = await exportTo(muster, "--all");
  const [{ target }] = await muster.sql`select target from webhooks`;
  for (const secret of [muster.token, hashToken(ravi.token), SIGNING_SECRET, "hush", target, ...claims]) {
    expect(JSON.stringify(filesIn(backup))).not.toContain(secret);
  }

  const restored = await startMuster({ worker: false, env: { MUSTER_OWNER: "root" } });
  // Without Redis it starts no run, and so stays as it was restored.
  restored.runtime.dispatcher.redis.disconnect();
  const { stdout } = await cli(["restore", backup], restored.env);
  expect(stdout).toMatch(/Restored 7 tasks. Your token acts as mina.*Webhook ci is paused/s);
  expect(filesIn(await exportTo(restored, "--all"))).toEqual(filesIn(backup));
  expect(await restored.api("task_show", { id: "MU-1" })).toEqual(await muster.api("task_show", { id: "MU-1" }));

  await restored.runtime.dispatcher.redis.connect();
  restored.addWorker();
  await restored.settled();
  const { api } = restored;
  expect((await restored.tasks()).map(({ id }) => id).sort()).toEqual(
    [1, 10, 2, 3, 4, 7, 8, 9].map((id) => `MU-${id}`),
  );
  expect((await restored.run([issue(1, { labels: ["shop"], body: AWKWARD })])).counts).toMatchObject({
    duplicates: 1,
    created: 0,
  });
  expect(await api("task_capture", { text: "Checkout is down", client_key: "checkout" })).toMatchObject({
    duplicate: true,
  });
  expect((await api("task_search", { q: "checkout" })).items).toMatchObject([{ id: "MU-7" }]);
  const bot = await restored.join("bot", "agent");
  expect(await bot("task_done", { id: "MU-3", claim_token: claims[0] })).toMatchObject({ status: "done" });
  await api("webhook_add", { name: "ci", url: receiver.url, secret: SIGNING_SECRET, replace: true });
  await eventually(() => expect(receiver.events().map(({ task_id }) => task_id)).toEqual(["MU-8", "MU-9", "MU-10"]));
});

test("an export has only what its caller may see, and only an admin gets everything", async () => {
  const { muster, ravi } = await workedStore();
  const asRavi = { ...muster, env: { ...muster.env, MUSTER_TOKEN: ravi.token } };
  const [ours, his] = [filesIn(await exportTo(muster)), filesIn(await exportTo(asRavi))];
  expect(JSON.stringify(ours)).not.toMatch(/okapi|MU-6/i);
  expect(rowsOf(ours["tasks.jsonl"]).map(({ key }) => key)).toEqual(["MU-1", "MU-2", "MU-3", "MU-4", "MU-7"]);
  expect(rowsOf(ours["task_links.jsonl"])).toEqual([{ task: 2, other: 1, kind: "depends" }]);
  expect(rowsOf(ours["task_labels.jsonl"])).toEqual(range(1, 5).map((task_id) => ({ task_id, label: "shop" })));
  for (const file of ["tasks", "task_labels", "comments", "signals", "approvals", "events"]) {
    expect(his[`${file}.jsonl`], file).toContain("okapi");
  }
  const refused = await cli(["export", scratchFolder(), "--all"], asRavi.env);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('"admin"') });
});

test("with --git it commits only when something changed, and only its owner can read the files", async () => {
  const muster = await startMuster({ worker: false });
  const folder = await exportTo(muster, "--git", "--all");
  const git = (...args: string[]) => execFileSync("git", args, { cwd: folder, encoding: "utf8" });
  const again = async (...flags: string[]) =>
    (await cli(["export", folder, "--git", "--json", ...flags], muster.env)).json();
  expect(await again("--all")).toMatchObject({ committed: false });
  await muster.api("task_add", { title: "Renew the parking permits" });
  expect(await again()).toMatchObject({ committed: true });

  expect(git("log", "--format=%s")).toBe("Export 1 task\nExport 0 tasks\n");
  expect(git("--no-optional-locks", "status", "--porcelain")).toBe("");
  expect(readdirSync(folder)).not.toContain("deliveries.jsonl");
  const paths = [
    folder,
    ...readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  ];
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

test("a restore refuses a used store or a damaged folder and changes nothing, but takes Windows line ends", async () => {
  const muster = await startMuster();
  await muster.run(range(300).map((id) => issue(id, { body: "A line of the log.\n".repeat(300) })));
  const backup = await exportTo(muster, "--all");
  const empty = await startMuster({ worker: false });
  const altered = (files: string[], change: (text: string) => string | null) => {
    const copy = scratchFolder();
    cpSync(backup, copy, { recursive: true });
    for (const path of files.map((file) => join(copy, file))) {
      const text = change(readFileSync(path, "utf8"));
      if (text === null) rmSync(path);
      else writeFileSync(path, text);
    }
    return copy;
  };
  const cases = [
    [muster, backup, "This store is not empty: it has tasks"],
    [empty, repository, "has no muster-export.json"],
    [empty, await exportTo(muster), "This export is not whole"],
    [empty, altered(["signals.jsonl"], () => null), "signals.jsonl cannot be read"],
    [empty, altered(["tasks.jsonl"], (text) => text.slice(0, -30)), "line 300 of tasks.jsonl is not a JSON object"],
    [empty, altered(["events.jsonl"], (text) => text.replace("Export", "Import")), "events.jsonl has changed"],
    [
      empty,
      altered(["signals.jsonl"], (text) => text.replace('"id":2,', '"id":1,')),
      "a row of signals.jsonl does not fit",
    ],
    [
      empty,
      altered(["muster-export.json"], (text) => text.replace('"format": 1', '"format": 2')),
      "from a newer Muster",
    ],
  ] as const;
  for (const [{ env }, folder, message] of cases) {
    const { code, stderr } = await cli(["restore", folder], env);
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining(message)]);
  }
  expect(await empty.tasks()).toEqual([]);

  const fromWindows = altered(readdirSync(backup), (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
  expect((await cli(["restore", fromWindows], empty.env)).stdout).toContain("Restored 300 tasks");
});

test("an export that its client abandons gives its connection back", async () => {
  const muster = await startMuster({ worker: false });
  await muster.sql`
    insert into goals (title, why, status) select 'Goal', repeat('why ', 5000), 'active' from generate_series(1, 3000)`;
  const stalled = await Promise.all(range(3).map(() => muster.fetch("/export")));
  expect((await muster.fetch("/export")).status).toBe(429);
  await Promise.all(stalled.map(({ body }) => body?.cancel()));
  await eventually(async () => expect(await (await muster.fetch("/export")).text()).toContain('"rows": 3000'));
});

test("a restore whose client leaves halfway changes nothing and lets go of its locks", async () => {
  const muster = await startMuster({ worker: false });
  const manifest = { format: 1, all: true, files: { "team.jsonl": { rows: 1, sha256: "" } }, sequences: {} };
  const headers = { authorization: `Bearer ${muster.token}`, "content-type": EXPORT_TYPE };
  const upload = request(`${muster.url}/restore`, { method: "POST", headers }).on("error", () => {});
  upload.write(`${startOfFile(MANIFEST_FILE)}${JSON.stringify(manifest)}\n${startOfFile("team.jsonl")}`);
  const locks = () => muster.sql`
    select from pg_locks where relation = 'tasks'::regclass and mode = 'ExclusiveLock'
      and database = (select oid from pg_database where datname = current_database())`;
  await eventually(async () => expect(await locks()).toHaveLength(1));
  upload.destroy();
  await eventually(async () => expect(await locks()).toHaveLength(0), 20_000);
  expect(await muster.api("task_add", { title: "Renew the parking permits" })).toMatchObject({ id: "MU-1" });
});
