import { HOUR } from "@muster/schema";
import { expect, test } from "vitest";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { cli } from "./support/processes.ts";
import { add, ids, mail } from "./support/queue.ts";

test("each filter keeps only its own tasks", async () => {
  const { api, run } = await startMuster();
  await run([
    issue(1, { assignee: "mina", labels: ["db"], due: "2027-01-05" }),
    issue(2, { source: "other", urgency: "low", due: "2027-01-09T10:00:00Z" }),
  ]);
  await api("task_done", { id: await add(api, "Compare queues", { kind: "scout" }) });
  const bySignal = async (filters: object) =>
    (await api("task_list", filters)).items.map(({ signals }) => signals[0]?.source).sort();
  for (const filters of [
    { assignee: "me" },
    { label: "db" },
    { due: "2027-01-05" },
    { due: "3d" },
    { source: "tracker" },
  ]) {
    expect(await bySignal(filters)).toEqual(["tracker"]);
  }
  for (const filters of [{ assignee: "none" }, { urgency: "low" }]) expect(await bySignal(filters)).toEqual(["other"]);
  for (const filters of [{ status: "done" }, { kind: "scout", all: true }])
    expect(await bySignal(filters)).toEqual(["muster"]);
  expect(await bySignal({ due: "2027-01-09" })).toEqual(["other", "tracker"]);
});

test("search takes any text, and finds words, their parts, ids, comments and signals that made no task", async () => {
  const { api, run } = await startMuster();
  await run([
    issue(41, {
      title: "Checkout fails for PayPal at the café 🔥",
      body: "parseInvoice throws on db-1. 数据库连接失败",
    }),
    issue(52, { title: "Avatars are blurry" }),
    mail("old", "Could you please send the zeppelin budget to finance?", { at: "2026-10-01T08:00:00Z" }),
  ]);
  await api("task_comment", { id: "MU-1", text: "Seen again in Reykjavik" });
  for (const q of [
    "checkout",
    "CHECKO",
    "failing paypal",
    "invoice",
    "cafe",
    "db-1",
    "SHOP-41",
    "mu-1",
    "reykjavik",
    "连接",
    "heckou",
    "🔥",
  ]) {
    expect(ids(await api("task_search", { q })), q).toEqual(["MU-1"]);
  }
  for (const q of [
    "",
    "%",
    "'; drop table tasks --",
    "a & | !(b:*",
    '"\\',
    "\0",
    "x".repeat(5000),
    "checkout avatars",
    "MU-99999999999",
  ]) {
    expect(ids(await api("task_search", { q })), q).toEqual([]);
  }
  expect(await api("task_search", { q: "zeppelin" })).toMatchObject({
    items: [],
    signals: [{ source: "mail", id: "old" }],
  });
  expect((await api("signal_why", { id: "old" })).items).toMatchObject([
    { outcomes: [{ task_id: null, reason: expect.stringMatching(/old/) }] },
  ]);
});

test("the digest says what closed since a time, what is ready and what the caller holds", async () => {
  const { api, advance } = await startMuster({ worker: false });
  await api("task_done", { id: await add(api, "Long ago") });
  advance(3 * HOUR);
  for (const title of ["Finished", "Dropped", "Taken", "Waiting"]) await add(api, title);
  await Promise.all([
    api("task_done", { id: "MU-2" }),
    api("task_dismiss", { id: "MU-3" }),
    api("task_claim", { id: "MU-4" }),
  ]);
  expect(await api("task_digest", { since: "2h" })).toMatchObject({
    counts: { created: 4, done: 1, dismissed: 1 },
    ...{ done: [{ id: "MU-2" }], dismissed: [{ id: "MU-3" }], held: [{ id: "MU-4" }], ready: [{ id: "MU-5" }] },
  });
});

test("the inbox holds what needs a person until they decide", async () => {
  const { api } = await startMuster({ worker: false });
  const unsure = await add(api, "Look at the vendor's offer", { status: "triage" });
  const original = await add(api, "Invoice export times out for large accounts");
  const copy = await add(api, "Invoice export times out on large accounts");
  expect((await api("inbox", { need: "duplicate" })).items).toMatchObject([
    { id: copy, needs: ["duplicate"], duplicates: [{ id: original }] },
  ]);
  await api("task_link", { id: original, to: copy, kind: "apart" });
  expect((await api("inbox", {})).items).toMatchObject([{ id: unsure, needs: ["triage"] }]);
  expect(await api("task_accept", { id: unsure })).toMatchObject({ status: "todo" });
  expect((await api("inbox", {})).items).toEqual([]);
});

test("resolving a key closes its task, even before its run, and a problem that comes back is a new task", async () => {
  const muster = await startMuster({ worker: false });
  const [ci, other] = [await muster.join("ci", "agent", "capture"), await muster.join("cron", "agent", "capture")];
  const capture = { text: "The nightly backup failed", client_key: "backup", severity: 3 };
  const { task_id } = await ci("task_capture", capture);
  await muster.api("task_claim", { id: task_id ?? "" });
  expect(await other("capture_resolve", { client_key: "backup" })).toEqual({ closed: 0, task_ids: [], blocked: [] });
  expect(await ci("capture_resolve", { client_key: "backup", note: "It ran" })).toEqual({
    closed: 1,
    task_ids: [task_id],
    blocked: [],
  });
  expect(await ci("capture_resolve", { client_key: "backup" })).toMatchObject({ closed: 0 });

  const again = (await ci("task_capture", capture)).task_id ?? "";
  const prerequisite = await add(muster.api, "Buy a disk", { parent: again });
  expect(await ci("capture_resolve", { client_key: "backup" })).toEqual({ closed: 0, task_ids: [], blocked: [again] });
  await muster.api("task_done", { id: prerequisite });

  await ci("task_capture", { text: "The wiki is slow to load", client_key: "wiki" });
  expect(await ci("capture_resolve", { client_key: "wiki" })).toMatchObject({ closed: 1 });
  muster.addWorker();
  await muster.settled();
  expect((await muster.tasks()).map(({ status }) => status)).toEqual(Array(4).fill("done"));
});

test("a muted alert makes no task until the mute ends", async () => {
  const { api, run, advance } = await startMuster();
  const alert = (hour: number, state: string) => ({
    source: "pager",
    id: "disk",
    kind: "alert",
    title: "Disk is filling on db-1",
    state,
    at: `2027-01-04T${hour}:00:00Z`,
  });
  await run([alert(10, "open")]);
  expect((await api("mute", { alert: "MU-1", until: "4h" })).items).toMatchObject([{ alert: "disk" }]);
  await run([alert(11, "done")]);
  await run([alert(12, "open")]);
  expect(ids(await api("task_list", {}))).toEqual([]);
  advance(5 * HOUR);
  await run([alert(14, "open")]);
  expect(ids(await api("task_list", {}))).toHaveLength(1);
});

test("the commands take a task from add to done, and back", async () => {
  const { env } = await startMuster({ worker: false });
  const json = async (...args: string[]) => (await cli([...args, "--json"], env)).json();
  expect(await json("add", "Rotate", "the", "keys", "--estimate", "1h30m", "--label", "ops")).toMatchObject({
    title: "Rotate the keys",
    estimate_minutes: 90,
    labels: ["ops"],
  });
  expect(await json("split", "MU-1", "List them")).toMatchObject({ blocked_by: ["MU-2"] });
  expect(await cli(["done", "MU-1"], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("blocked by MU-2"),
  });
  expect(await json("claim")).toMatchObject({ id: "MU-2", holder: "mina" });
  expect(await json("done", "MU-2")).toMatchObject({ status: "done" });
  expect((await cli(["undo"], env)).stdout).toBe("MU-2: took back the change of status.\n");
});

test.each([
  ["runs out", (muster: Muster) => muster.advance(5 * HOUR)],
  ["is lifted", (muster: Muster) => muster.api("mute", { alert: "disk", until: null })],
])("an alert that began while muted and still fires becomes a task when the mute %s", async (_, endMute) => {
  const muster = await startMuster();
  const alert = (id: string, fields = {}) => ({
    source: "monitor",
    id,
    kind: "alert",
    title: `${id} is full`,
    ...fields,
  });
  for (const id of ["disk", "cache"]) await muster.api("mute", { alert: id, until: "4h" });
  await muster.api("mute", { alert: "queue", until: "2d" });
  await muster.run([alert("disk"), alert("cache"), alert("queue")]);
  await muster.run([alert("cache", { state: "resolved" })]);
  expect(await muster.tasks()).toEqual([]);

  await endMute(muster);
  await eventually(
    async () => expect(await muster.tasks()).toMatchObject([{ title: "disk is full", status: "todo" }]),
    20_000,
  );
});
