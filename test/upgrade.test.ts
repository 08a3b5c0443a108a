import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { restemCandidates } from "@muster/core/fusion/restem";
import { systemContext } from "@muster/core/runtime/system";
import { seal, unseal } from "@muster/core/secrets";
import { HOUR } from "@muster/schema";
import { createClient } from "@muster/schema/client";
import { EXPORT_TYPE, MANIFEST_FILE, startOfFile } from "@muster/schema/export";
import { connectPostgres } from "@muster/store/connect";
import { Webhook } from "standardwebhooks";
import { expect, inject, test } from "vitest";
import { contentsOf } from "./fixtures/contents.ts";
import { calendarWith, TOKEN_PREFIX } from "./fixtures/populate.ts";
import { createDatabase } from "./support/databases.ts";
import { eventually, startMuster } from "./support/muster.ts";
import { cli, scratchFolder } from "./support/processes.ts";
import { ids } from "./support/queue.ts";
import { SIGNING_SECRET, startReceiver } from "./support/receiver.ts";
import { githubEvent, githubIssue, sign } from "./support/sources.ts";
import { poolOf } from "./support/sql.ts";

const fixtures = join(import.meta.dirname, "fixtures");
const read = (name: string) => readFileSync(join(fixtures, name), "utf8");

async function load(dump: string) {
  const databaseUrl = await createDatabase(inject("databaseUrl"), `upgrade_${crypto.randomUUID().slice(0, 8)}`);
  const sql = connectPostgres(databaseUrl, { max: 1 });
  await sql.unsafe(dump).finally(() => sql.end());
  return databaseUrl;
}

/** A task that was shared gains a copy of its words as a signal. */
async function asBefore(api) {
  const contents = await contentsOf(api);
  for (const task of contents.tasks) task.signals = task.signals.filter(({ source }) => source !== "shared");
  return contents;
}

test.each(globSync("store-*.sql", { cwd: fixtures }))(
  "%s migrates, reads as it did, and goes on working",
  async (name) => {
    const muster = await startMuster({ worker: false, env: { MUSTER_DATABASE_URL: await load(read(name)) } });
    const { api } = muster;
    const before = JSON.parse(read(name.replace(/sql$/, "json")));
    expect(await asBefore(api)).toMatchObject(before);

    // Their server is long gone, and its port may be another program's.
    await api("webhook_remove", { name: "ci" });
    for (const { name } of before.source_list.filter(({ type }) => type === "ics"))
      await api("source_remove", { name });
    muster.advance(HOUR);
    const body = JSON.stringify(githubEvent({ action: "opened", issue: githubIssue(2) }));
    const headers = { "x-hub-signature-256": `sha256=${sign(body)}` };
    expect((await fetch(`${muster.url}/hooks/github`, { method: "POST", headers, body })).status).toBe(200);
    expect(await api("task_capture", { text: "Checkout returns 500", client_key: "checkout" })).toMatchObject({
      duplicate: true,
    });
    const [survivor] = ids(await api("task_search", { q: "blurry" }));
    const [merged] = (await api("task_why", { id: survivor })).merges;
    expect(await api("task_unmerge", { id: merged.id })).toMatchObject({ title: "Profile pictures look fuzzy" });
    muster.addWorker();
    expect(await api("run_show", { id: (await api("run_start", { full: true })).id, wait: 60 })).toMatchObject({
      status: "completed",
    });
    await muster.settled();
    for (const q of ["blurry", "parking", "Coupon"]) expect(ids(await api("task_search", { q }))).not.toEqual([]);
    expect(await muster.tasks()).toHaveLength(before.tasks.length + 3);
  },
);

test("rows whose task or signal is gone keep neither an old store nor its backup from opening", async () => {
  const orphans = `
    insert into public.similars values (9999, '[]');
    insert into public.links values (1, 9999, 'related');
    insert into public.signal_terms values (9999, 'gone')`;
  const env = { MUSTER_DATABASE_URL: await load(`${read("store-0.1.0.sql")};${orphans}`) };
  const migrated = await startMuster({ worker: false, env });
  const countOrphans = async ({ sql: pool }) =>
    (await pool`select from similars where task_id = 9999 union all select from links where other = 9999`).length;
  expect(await countOrphans(migrated)).toBe(0);

  // As an older Muster could, with no keys to check.
  await migrated.sql.begin((sql) => sql.unsafe(`set local session_replication_role = replica; ${orphans}`));
  const folder = join(scratchFolder(), "backup");
  expect(await cli(["export", folder, "--all"], migrated.env)).toMatchObject({ code: 0 });
  const restored = await startMuster({ worker: false });
  expect(await cli(["restore", folder], restored.env)).toMatchObject({ code: 0 });
  expect([await countOrphans(migrated), await countOrphans(restored)]).toEqual([2, 0]);
});

const RELEASES = globSync("store-*.backup", { cwd: fixtures }).map((name) => name.replace(/\.backup$/, ""));

test.each(RELEASES)("the tokens, poller and waiting webhook of %s go on working", async (name) => {
  const muster = await startMuster({ worker: false, env: { MUSTER_DATABASE_URL: await load(read(`${name}.sql`)) } });
  const { runtime, url } = muster;
  const [mina, bot] = ["mina", "bot"].map((member) => createClient({ url, token: TOKEN_PREFIX + member }));
  expect(await mina("member_me", {})).toMatchObject({ name: "mina", scope: "admin" });
  const exported = await fetch(`${url}/export`, { headers: { authorization: `Bearer ${TOKEN_PREFIX}bot` } });
  expect(await exported.text()).toMatch(/^(?!.*Between us).*laptops/s);
  expect(await bot("task_search", { q: "laptops" })).toMatchObject({ items: [{ private: false }] });

  // The secrets open as they were sealed, and only their server's port is today's.
  const receiver = await startReceiver();
  receiver.answer = (response) => response.end(calendarWith("Retrospective"));
  const moved = (sealed: string) => seal(runtime, unseal(runtime, sealed).replace(/http:\/\/[\d.:]+/, receiver.url));
  const [{ target, secret }] = await poolOf(
    runtime,
  )`select target, sealed_secret as secret from webhooks, sources where type = 'ics'`;
  await poolOf(runtime)`update webhooks set target = ${moved(target)}`;
  await poolOf(runtime)`update sources set sealed_secret = ${moved(secret)} where type = 'ics'`;
  muster.advance(HOUR);
  muster.addWorker();
  await eventually(async () => {
    const meetings = (await mina("plan_show", { date: "today" })).slots.filter(({ start }) => start.includes("T15:00"));
    expect(meetings).toMatchObject([{ title: "Retrospective" }]);
    const posts = receiver.requests.filter(({ body }) => body);
    const events = posts.map(({ body, headers }) => new Webhook(SIGNING_SECRET).verify(body, headers));
    expect(events).toContainEqual(
      expect.objectContaining({ data: expect.objectContaining({ title: "Answer within a day" }) }),
    );
  });
});

test.each(RELEASES)("the backup of %s is restored whole, and its waiting capture is triaged", async (name) => {
  const muster = await startMuster({ worker: false });
  // An export ends with its manifest, and a restore begins with it.
  const [files, manifest] = read(`${name}.backup`).split(startOfFile(MANIFEST_FILE));
  const sent = {
    method: "POST",
    headers: { "content-type": EXPORT_TYPE },
    body: startOfFile(MANIFEST_FILE) + manifest + files,
  };
  expect(await (await muster.fetch("/restore", sent)).json()).toMatchObject({ member: "mina" });
  // A backup has no credentials, so its sources and webhooks ask for them.
  const { source_list, webhook_list, ...before } = JSON.parse(read(`${name}.json`));
  const named = (list) => list.map(({ name }) => ({ name }));
  expect(await asBefore(muster.api)).toMatchObject({
    ...before,
    source_list: named(source_list),
    webhook_list: named(webhook_list),
  });
  muster.addWorker();
  await muster.settled();
  expect(ids(await muster.api("task_search", { q: "parking" }))).toHaveLength(1);
});

test("a task from before the stemmer changed takes a new report of its problem", async () => {
  const muster = await startMuster();
  const { api, runtime } = muster;
  const text = "The notification query fails on the billing page";
  const first = await api("task_capture", { text });
  await muster.settled();
  const marks = async () => (await poolOf(runtime)`select data -> 'marks' as marks from candidates`)[0].marks;
  const current = await marks();
  await poolOf(runtime)`
    with old as (update tasks set subjects = '{1}', details = '{}')
    update candidates set data = jsonb_set(data::jsonb, '{marks,subject}', '"notification query !failing bil pag"')`;
  await poolOf(runtime)`update team set restem_below = default`;
  await restemCandidates(systemContext(runtime, "sweep"));
  expect(await marks()).toEqual(current);
  expect(await poolOf(runtime)`select restem_below::int from team`).toEqual([{ restem_below: 0 }]);
  await api("task_capture", { text: "Billing notification queries are failing" });
  await muster.settled();
  expect([first.duplicate, (await muster.tasks()).length]).toEqual([false, 1]);
});
