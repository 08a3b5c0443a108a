import { systemContext } from "@muster/core/runtime/system";
import { announcePlans } from "@muster/core/webhooks/morning";
import { DAY, HOUR } from "@muster/schema";
import { range, uniq, uniqBy } from "es-toolkit";
import { expect, test } from "vitest";
import { connect, overHttp } from "./support/mcp.ts";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { cli, spawnMuster } from "./support/processes.ts";
import { SIGNING_SECRET, startReceiver } from "./support/receiver.ts";
import { addHook, SECRET } from "./support/sources.ts";

async function subscribe({ api }: Muster, name: string, options: object = {}) {
  const receiver = await startReceiver();
  await api("webhook_add", { name, url: `${receiver.url}/T0/hush`, secret: SIGNING_SECRET, ...options });
  return receiver;
}

const alarm = ({ api }: Muster, text: string, severity = 4) => api("task_capture", { text, severity });
const stateOf = async ({ api }: Muster, name: string) =>
  (await api("webhook_list", {})).items.find((webhook) => webhook.name === name);
const reaches = (muster: Muster, name: string, state: object) =>
  eventually(async () => expect(await stateOf(muster, name)).toMatchObject(state));
const caughtUp = (muster: Muster, name: string) => reaches(muster, name, { waiting: 0, state: "ok" });
const warnings = async ({ api }: Muster) => (await api("warning_list", {})).items.join("\n");

test("a receiver verifies every change from every interface, though it was down and the worker was killed", async () => {
  const muster = await startMuster({ worker: false });
  const receiver = await startReceiver();
  const worker = spawnMuster(["worker"], muster.env);
  const { secret, position } = (await cli(["webhook", "add", "ci", receiver.url, "--json"], muster.env)).json();
  await alarm(muster, "Checkout is down");
  await caughtUp(muster, "ci");

  receiver.stop();
  await cli(["capture", "The backup disk is full", "--severity", "3"], muster.env);
  const mcp = await connect(overHttp(muster.url, (await muster.join("bot", "agent")).token));
  await mcp.call("task_add", { text: "Rotate the signing certificate" });
  await muster.run([issue(1)]);
  await muster.settled();
  await reaches(muster, "ci", { state: "failing", error: "Could not be reached: ECONNREFUSED" });
  worker.child.kill("SIGKILL");
  await worker.ended;

  await receiver.start();
  muster.advance(HOUR);
  muster.addWorker();
  const reader = await muster.join("reader", "agent", "read");
  await eventually(async () => {
    const shared = (await reader("event_list", { cursor: String(position), limit: 1000 })).items;
    expect(uniqBy(receiver.events(secret), (event) => event.position)).toMatchObject(shared);
  });
  const created = receiver.events(secret).filter(({ type }) => type === "task.created");
  expect(uniq(created.map((event) => event.interface))).toEqual(["rest", "cli", "mcp", "run"]);
  expect((await cli(["webhook", "log", "ci", "--limit", "500"], muster.env)).stdout).toMatch(
    /Delivered.*ECONNREFUSED/s,
  );
});

test("of several workers one sends at a time, in order, only the shared events of the chosen types", async () => {
  const muster = await startMuster();
  muster.addWorker();
  muster.addWorker();
  const receiver = await subscribe(muster, "ci", { types: ["task.created", "member.*"] });
  const ravi = await muster.join("ravi");
  await muster.run([issue("X", { title: "Negotiate the zebra contract", private: true })], ravi);
  await muster.run(range(250).map((id) => issue(id)));
  await caughtUp(muster, "ci");

  const events = receiver.events();
  const positions = events.map(({ position }) => position);
  expect(positions).toEqual(uniq(positions).sort((a, b) => a - b));
  expect(uniq(events.map(({ type }) => type))).toEqual(["member.added", "task.created"]);
  expect(events.filter(({ type }) => type === "task.created")).toHaveLength(250);
  expect(JSON.stringify(events)).not.toContain("zebra");
});

test("an endpoint that hangs or fails delays no other, and its failure becomes a warning", async () => {
  const muster = await startMuster();
  const types = ["task.created"];
  const [hanging, failing] = [
    await subscribe(muster, "a-hanging", { types }),
    await subscribe(muster, "b-failing", { types }),
  ];
  const healthy = await subscribe(muster, "c-healthy", { types });
  hanging.answer = () => {};
  failing.answer = (response) => response.writeHead(500).end();
  await alarm(muster, "Checkout is down");
  await eventually(() => expect(hanging.requests).toHaveLength(1));
  await alarm(muster, "The backup disk is full");
  await eventually(() => expect(healthy.requests).toHaveLength(2));
  expect(await stateOf(muster, "a-hanging")).toMatchObject({ failures: 0 });

  await eventually(async () => expect(await warnings(muster)).toMatch(/Webhook b-failing has failed \d times/));
  expect(uniq(failing.requests.map(({ headers }) => headers["webhook-id"]))).toHaveLength(1);
  failing.answer = (response) => response.end();
  await muster.api("webhook_replay", { name: "b-failing" });
  await caughtUp(muster, "b-failing");
  expect(await warnings(muster)).not.toContain("b-failing");
});

test("a redirect is not followed, Retry-After is obeyed, and 410 pauses until a replay", async () => {
  const muster = await startMuster();
  const [receiver, elsewhere] = [await subscribe(muster, "ci"), await startReceiver()];
  await caughtUp(muster, "ci");
  receiver.answer = (response) => response.writeHead(307, { location: elsewhere.url, "retry-after": "1800" }).end();
  await alarm(muster, "Checkout is down");
  await reaches(muster, "ci", { error: "Answered 307, and redirects are not followed" });
  expect((await stateOf(muster, "ci"))?.retry_at).toMatch(/T09:3/);
  expect(elsewhere.requests).toEqual([]);

  receiver.answer = (response) => response.writeHead(410).end();
  muster.advance(HOUR);
  await reaches(muster, "ci", { state: "paused" });
  expect(await warnings(muster)).toContain("muster webhook replay ci");
  receiver.answer = (response) => response.end();
  await muster.api("webhook_replay", { name: "ci" });
  await caughtUp(muster, "ci");
});

test("a replay sends events again under their ids, and the log keeps only the latest attempts", async () => {
  const muster = await startMuster();
  const receiver = await subscribe(muster, "ci", { types: ["task.created"] });
  await alarm(muster, "Checkout is down");
  await caughtUp(muster, "ci");
  await muster.sql`
    insert into webhook_attempts (webhook, position, type, at, ms) select 'ci', 1, 'old', now(), 0 from generate_series(1, 1500)`;
  expect((await cli(["webhook", "replay", "ci", "--from", "1"], muster.env)).stdout).toContain("from position 1");
  await caughtUp(muster, "ci");

  const [first, again] = receiver.requests.map(({ headers, body }) => [headers["webhook-id"], body]);
  expect(again).toEqual(first);
  const log = await muster.api("webhook_log", { name: "ci", limit: 1000 });
  expect([log.items[0], log.items.length, log.next_cursor]).toMatchObject([
    { type: "task.created", status: 200 },
    1000,
    null,
  ]);
  await expect(muster.api("webhook_replay", { name: "ci", from: 999 })).rejects.toThrow("the journal ends at");
});

test("an event with a pasted log is cut to a size that receivers take", async () => {
  const muster = await startMuster();
  const receiver = await subscribe(muster, "ci", { types: ["task.updated"] });
  await alarm(muster, "Checkout is down");
  await muster.api("task_edit", { id: "MU-1", description: "stack trace ".repeat(4000) });
  await caughtUp(muster, "ci");
  expect(receiver.events()).toMatchObject([{ task_id: "MU-1", truncated: true }]);
  expect(receiver.requests[0]?.body.length).toBeLessThan(20_000);
});

test("only an admin sets addresses, and neither an address nor a secret is shown or stored in the clear", async () => {
  const muster = await startMuster();
  const receiver = await startReceiver();
  const url = `${receiver.url.replace("//", "//ci:p%40ss@")}/hush?key=hush`;
  const ravi = await muster.join("ravi");
  await expect(ravi("webhook_add", { name: "ci", url })).rejects.toMatchObject({ code: "forbidden" });
  await expect(muster.api("webhook_add", { name: "ci", url: "not a url" })).rejects.toThrow("http or https");
  await expect(muster.api("webhook_add", { name: "ci", url, secret: "whsec_short" })).rejects.toThrow("24 to 64 bytes");
  const { secret } = await muster.api("webhook_add", { name: "ci", url }, { idempotencyKey: "once" });
  await expect(muster.api("webhook_add", { name: "ci", url })).rejects.toMatchObject({ code: "conflict" });
  await caughtUp(muster, "ci");
  expect(receiver.requests[0]).toMatchObject({
    path: "/hush?key=hush",
    headers: { authorization: `Basic ${btoa("ci:p@ss")}` },
  });

  const stored = await muster.sql`
    select webhooks::text from webhooks union all select events::text from events
    union all select idempotency_keys::text from idempotency_keys`;
  const shown = [stored, (await cli(["webhook", "list"], muster.env)).stdout, await stateOf(muster, "ci")];
  for (const hidden of ["hush", "p%40ss", secret]) expect(JSON.stringify(shown)).not.toContain(hidden);

  muster.runtime.settings.secretKey = "a key that was changed by mistake";
  await alarm(muster, "Checkout is down");
  await reaches(muster, "ci", { error: expect.stringContaining("MUSTER_SECRET_KEY") });
  await muster.api("webhook_add", { name: "ci", url, replace: true });
  await eventually(() => expect(receiver.requests.map(({ body }) => body).join()).toContain("Checkout is down"));
  expect((await cli(["webhook", "remove", "ci"], muster.env)).stdout).toBe("Removed ci.\n");
  await expect(muster.api("webhook_log", { name: "ci" })).rejects.toMatchObject({ code: "not_found" });
});

async function slackOf(muster: Muster, types: string[]) {
  const { requests } = await subscribe(muster, "slack", { format: "slack", types });
  return async (): Promise<string[]> => {
    await caughtUp(muster, "slack");
    return requests.map(({ body }) => JSON.parse(body).text);
  };
}

test("Slack hears of new and raised critical tasks as text, and not of imports or what a member reopens", async () => {
  const muster = await startMuster();
  const messages = await slackOf(muster, ["task.*"]);
  await muster.run([issue(1, { urgency: "critical" })]);
  await alarm(muster, "Checkout is down <!channel> & more");
  await alarm(muster, "Tidy the release notes", 3);
  await muster.api("task_edit", { id: "MU-3", urgency: "critical" });
  await muster.api("task_done", { id: "MU-2" });
  await muster.api("task_reopen", { id: "MU-2" });
  expect((await messages()).map((text) => text.split("\n")[0])).toEqual([
    "New critical task: MU-2 Checkout is down &lt;!channel&gt; &amp; more",
    "Now critical: MU-3 Tidy the release notes",
  ]);
});

test("Slack hears of a critical alert that fires again, and not of a lesser one", async () => {
  const muster = await startMuster();
  const messages = await slackOf(muster, ["task.reopened"]);
  const send = await addHook(muster, "alertmanager", () => ({ authorization: `Bearer ${SECRET}` }));
  const labelSets = [
    { alertname: "SiteDown", severity: "critical" },
    { alertname: "Slow", severity: "warning" },
  ];
  for (const status of ["firing", "resolved", "firing"]) {
    await send({ status, alerts: labelSets.map((labels) => ({ labels })) }).then(muster.settled);
  }
  expect(await messages()).toEqual([expect.stringMatching(/^Critical again: MU-\d SiteDown\n/)]);
});

test("a Slack message links to its task, where the team has a public address", async () => {
  const muster = await startMuster();
  muster.runtime.settings.publicUrl = muster.url;
  const messages = await slackOf(muster, ["task.*"]);
  await alarm(muster, "Checkout is down");
  expect((await messages())[0].split("\n").at(-1)).toBe(`${muster.url}/#/queue?task=MU-1`);
});

test("Slack hears of approvals and escalations", async () => {
  const muster = await startMuster();
  const messages = await slackOf(muster, ["task.*", "approval.*"]);
  const bot = await muster.join("bot", "agent");
  const { id } = await muster.api("task_add", { title: "Upgrade the payment library" });
  await bot("approval_request", { kind: "deploy", title: "Ship <@U1>", payload: { version: 2 } });
  for (const _ of range(3)) {
    await bot("task_claim", { id });
    await bot("task_fail", { id, reason: "The tests fail" });
    muster.advance(HOUR);
  }
  expect(await messages()).toEqual([
    "bot asks for approval AP-1: Ship &lt;@U1&gt;",
    "Escalated after repeated failures: MU-1 Upgrade the payment library\nAssigned to mina",
  ]);
});

test("Slack gets each working morning's plan once, without private tasks", async () => {
  const muster = await startMuster();
  await muster.run([
    issue(1, { assignee: "mina" }),
    issue(2, { title: "Negotiate the zebra contract", assignee: "mina", private: true }),
  ]);
  const messages = await slackOf(muster, ["plan.*"]);
  const sweepTwice = () => Promise.all(range(2).map(() => announcePlans(systemContext(muster.runtime, "sweep"))));
  for (const wait of [0, HOUR, DAY - 3 * HOUR, 2 * HOUR, 4 * DAY]) {
    muster.advance(wait);
    await sweepTwice();
  }
  expect(await messages()).toEqual(
    ["04", "05"].map((day) =>
      expect.stringMatching(new RegExp(`^Plan for mina, 2027-01-${day} .*(\n\\d\\d:\\d\\d MU-1 Export number 1 .*)+$`)),
    ),
  );
});
