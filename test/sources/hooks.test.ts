import { request } from "node:http";
import { upkeep } from "@muster/core/runs/upkeep";
import { systemContext } from "@muster/core/runtime/system";
import { DAY } from "@muster/schema";
import { chunk, range } from "es-toolkit";
import postgres from "postgres";
import { expect, inject, onTestFinished, test } from "vitest";
import { eventually, issue, NOW, startMuster } from "../support/muster.ts";
import { cli } from "../support/processes.ts";
import {
  addGithubHook,
  addHook,
  githubEvent,
  githubIssue,
  githubPull,
  SECRET,
  sign,
  sourceOf,
  statuses,
} from "../support/sources.ts";

const opened = (number: number) => githubEvent({ action: "opened", issue: githubIssue(number) });

test("a delivery is stored before it is answered or read, and once however often it comes", async () => {
  const muster = await startMuster({ worker: false });
  const send = await addGithubHook(muster);
  const answers = await Promise.all(range(8).map((id) => send(opened(1), { "x-github-delivery": `${id}` })));
  expect(answers.map(({ status }) => status)).toEqual(Array(8).fill(200));
  await send(new URLSearchParams({ payload: JSON.stringify(opened(2)) }).toString(), {
    "content-type": "application/x-www-form-urlencoded",
  });
  await send(githubEvent({ zen: "Keep it simple." }));
  expect((await send("{broken")).status).toBe(200);
  expect(await muster.sql`select from deliveries`).toHaveLength(4);

  muster.addWorker();
  await muster.settled();
  expect(await statuses(muster)).toEqual({ "Coupon 1 is ignored": "todo", "Coupon 2 is ignored": "todo" });
  expect((await muster.api("reject_list", {})).items).toMatchObject([{ file: "github", raw: "{broken" }]);
  muster.advance(8 * DAY);
  await upkeep.pruneReceipts(systemContext(muster.runtime, "sweep"));
  expect(await muster.sql`select from receipts`).toHaveLength(0);
});

test("refused signatures store nothing, and show until a good delivery comes", async () => {
  const muster = await startMuster({ worker: false });
  const send = await addGithubHook(muster);
  await send(opened(1));
  const refused = await Promise.all(range(5).map(() => send(opened(2), { "x-hub-signature-256": "sha256=00" })));
  expect(refused.map(({ status }) => status)).toEqual(Array(5).fill(401));
  expect(await muster.sql`select from deliveries`).toHaveLength(1);
  expect(await sourceOf(muster, "github")).toMatchObject({ status: "failing", refused: 5 });
  expect(await muster.warnings()).toEqual([expect.stringContaining("github is failing")]);
  expect((await cli(["source", "list"], muster.env)).stdout).toMatch(/failing.* 5 .*X-Hub-Signature-256 does not fit/s);

  await send(opened(2));
  expect(await muster.warnings()).toEqual([]);
});

test("a replaced secret and a removed source stop working at once", async () => {
  const muster = await startMuster({ worker: false });
  const send = await addGithubHook(muster);
  await send(opened(1));
  await expect(muster.api("source_add", { type: "github" })).rejects.toMatchObject({ code: "conflict" });
  const { secret } = await muster.api("source_add", { type: "github", replace: true });
  const signed = (body: object) =>
    send(body, { "x-hub-signature-256": `sha256=${sign(JSON.stringify(body), secret as string)}` });
  expect([(await send(opened(2))).status, (await signed(opened(2))).status]).toEqual([401, 200]);
  await muster.api("source_remove", { name: "github" });
  expect((await signed(opened(3))).status).toBe(404);
  expect(await muster.sql`select from deliveries`).toHaveLength(2);
});

test("while Postgres is away a delivery gets 503, and its redelivery is stored", async () => {
  const muster = await startMuster({ worker: false });
  const send = await addGithubHook(muster);
  await send(opened(1));
  const admin = postgres(inject("databaseUrl"), { max: 1 });
  onTestFinished(() => admin.end());
  const [{ name }] = await muster.sql<[{ name: string }]>`select current_database() as name`;
  await admin`alter database ${admin(name)} allow_connections false`;
  await admin`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = ${name}`;
  expect((await send(opened(2))).status).toBe(503);
  await admin`alter database ${admin(name)} allow_connections true`;
  await eventually(async () => expect((await send(opened(2))).status).toBe(200));
  expect(await muster.sql`select from deliveries`).toHaveLength(2);
});

test("a delivery may come through a tunnel, under its name", async () => {
  const muster = await startMuster({ worker: false });
  const { url, secret } = await muster.api("source_add", { type: "gitlab" });
  const headers = { host: "tunnel.example.com", "x-gitlab-token": secret as string };
  const status = await new Promise((resolve) =>
    request(url as string, { method: "POST", headers }, (response) => resolve(response.resume().statusCode)).end("{}"),
  );
  expect(status).toBe(200);
});

test("closed before opened leaves an issue closed", async () => {
  const muster = await startMuster();
  const send = await addGithubHook(muster);
  await send(githubEvent({ action: "closed", issue: githubIssue(1, { state: "closed" }) }));
  await muster.settled();
  await send(opened(1));
  await muster.settled();
  expect((await muster.api("task_list", {})).items).toEqual([]);
});

test("comments link, and Fixes closes a task only on reaching the default branch", async () => {
  const muster = await startMuster();
  const post = await addGithubHook(muster);
  const send = async (event: object) => post(githubEvent(event)).then(muster.settled);
  const show = (id: string) => muster.api("task_show", { id });
  for (const number of [1, 2, 3]) await send(opened(number));
  const push = (branch: string, id: string, message: string) =>
    send({ ref: `refs/heads/${branch}`, commits: [{ id, message, timestamp: NOW }] });
  const merge = (number: number, ref: string) =>
    send({
      action: "closed",
      pull_request: githubPull(number, { body: "Fixes MU-2", state: "closed", merged: true, base: { ref } }),
    });

  const comment = { id: 9, body: "It happens in Firefox too.", user: { login: "noor" }, created_at: NOW };
  await send({ action: "created", issue: githubIssue(3), comment });
  await push("main", "c3", "Log coupons\n\nRef MU-3");
  await push("coupons", "c1", "Apply coupons\n\nFixes MU-1");
  await merge(10, "release");
  expect((await muster.api("task_list", {})).items.map(({ id }) => id).sort()).toEqual(["MU-1", "MU-2", "MU-3"]);
  expect((await show("MU-3")).signals.map(({ id }) => id)).toEqual(
    expect.arrayContaining(["shop/cart#3/9", "shop/cart@c3"]),
  );

  await push("main", "c1", "Apply coupons\n\nFixes MU-1");
  await merge(11, "main");
  expect([await show("MU-1"), await show("MU-2"), await show("MU-3")]).toMatchObject([
    { status: "done" },
    { status: "done" },
    { status: "todo" },
  ]);
});

test("an alert that fires 1,000 times is one task, which closes and returns", async () => {
  const muster = await startMuster();
  const send = await addHook(muster, "alertmanager", () => ({ authorization: `Bearer ${SECRET}` }));
  const labels = { alertname: "QueueBacklog", severity: "critical" };
  const notify = (status: string, fields: object) =>
    send({ status, alerts: [{ status, labels, startsAt: "2027-01-04T08:00:00Z", ...fields }] });
  for (const values of chunk(range(1000), 50)) {
    await Promise.all(values.map((value) => notify("firing", { annotations: { description: `${value} jobs wait` } })));
  }
  await muster.settled();
  expect(await statuses(muster)).toEqual({ QueueBacklog: "todo" });
  await notify("resolved", { endsAt: "2027-01-04T08:30:00Z" }).then(muster.settled);
  expect(await muster.tasks()).toMatchObject([{ id: "MU-1", status: "done" }]);
  await notify("firing", { startsAt: "2027-01-04T08:50:00Z" }).then(muster.settled);
  expect(await muster.tasks()).toMatchObject([{ id: "MU-1", status: "todo" }]);
});

test("an alerting tool's secret is no way to send a push that closes a task", async () => {
  const muster = await startMuster();
  await muster.run([issue(1)]);
  const send = await addHook(muster, "grafana", () => ({ authorization: `Bearer ${SECRET}` }));
  await send(githubEvent({ ref: "refs/heads/main", commits: [{ id: "c1", message: "Fixes MU-1" }] }));
  await muster.settled();
  expect(await muster.tasks()).toMatchObject([{ status: "todo" }]);
  expect((await muster.api("reject_list", {})).items).toMatchObject([
    { cause: expect.stringContaining("not what grafana") },
  ]);
});

test("Slack's challenge is echoed, and a direct message is only for whoever added the source", async () => {
  const muster = await startMuster();
  const time = String(Math.floor(Date.now() / 1000));
  const send = await addHook(muster, "slack", (body) => ({
    "x-slack-request-timestamp": time,
    "x-slack-signature": `v0=${sign(`v0:${time}:${body}`)}`,
  }));
  const say = (channel: string, channel_type: string, text: string) =>
    send({
      type: "event_callback",
      event: { type: "message", channel, channel_type, text, user: "U1", ts: `${Date.parse(NOW) / 1000}.000100` },
    });
  await say("C1", "channel", "Could you please restart the search indexer today?");
  await say("D1", "im", "Could you please approve my salary review today?");
  await say("C2", "group", "Could you please draft the merger announcement today?");
  expect(await (await send({ type: "url_verification", challenge: "3eZbrw" })).json()).toEqual({ challenge: "3eZbrw" });
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(3);
  expect(await muster.tasks(await muster.join("ravi"))).toMatchObject([{ title: "Restart the search indexer" }]);
});

test("the CLI prints the URL and the secret that it made, and takes a sender's own from standard input", async () => {
  const muster = await startMuster({ worker: false });
  const [github, sentry] = await Promise.all([
    cli(["source", "add", "github"], muster.env),
    cli(["source", "add", "sentry", "errors"], muster.env, `${SECRET}\n`),
  ]);
  expect(github.stdout).toMatch(/^URL +http:\S+\/hooks\/github\nSecret +\w{48}.*Settings > Webhooks/s);
  expect(sentry.stdout + sentry.stderr).not.toContain(SECRET);
  const headers = { "sentry-hook-signature": sign("{}") };
  expect((await fetch(`${muster.url}/hooks/errors`, { method: "POST", body: "{}", headers })).status).toBe(200);
});
