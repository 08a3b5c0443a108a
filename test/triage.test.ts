import { join } from "node:path";
import { systemContext } from "@muster/core/runtime/system";
import { followClock } from "@muster/core/tasks/update";
import { DAY, HOUR } from "@muster/schema";
import { omit, range } from "es-toolkit";
import { expect, test } from "vitest";
import { issue, NOW, startMuster } from "./support/muster.ts";
import { cli, repository } from "./support/processes.ts";

const examples = join(repository, "examples");
const alert = (fields: object) => ({
  source: "monitor",
  id: "f00d",
  kind: "alert",
  title: "Disk is full on db-1",
  ...fields,
});

test("the example day's outage is one task from five kinds of source, first in the queue and the plan", async () => {
  const { code, json } = await cli(["demo", "--json"], { MUSTER_TZ: "Asia/Kolkata" });
  const { tasks, plan } = json();
  expect(code).toBe(0);
  expect(new Set(tasks[0].signals.map(({ kind }) => kind))).toEqual(
    new Set(["alert", "issue", "message", "email", "meeting"]),
  );
  expect(tasks.filter(({ urgency }) => urgency === "critical")).toHaveLength(1);
  expect(plan.slots[0]).toMatchObject({ type: "task", task_id: tasks[0].id });
});

test("preview gives what one run gives on an empty store", async () => {
  const muster = await startMuster();
  expect((await cli(["run", examples], muster.env)).code).toBe(0);
  const stored = await Promise.all((await muster.tasks()).map(({ id }) => muster.api("task_show", { id })));
  const { tasks, plan } = (await cli(["preview", examples, "--json", "--now", NOW], muster.env)).json();

  const timeless = (task) => omit(task, ["closed_at", "version"]);
  expect(stored.length).toBeGreaterThan(20);
  expect(stored.map(timeless)).toEqual(tasks.map(timeless));
  expect(await muster.api("plan_show", {})).toEqual(plan);
});

test("running the same files again changes no task and journals no change", async () => {
  const muster = await startMuster();
  const first = (await cli(["run", examples, "--json"], muster.env)).json();
  const before = await muster.tasks();
  const cursor = String((await muster.api("event_list", { limit: 1000 })).items.at(-1)?.position);

  const { counts } = (await cli(["run", examples, "--json"], muster.env)).json();
  expect(counts).toMatchObject({ duplicates: first.counts.signals, created: 0, merged: 0 });
  expect(await muster.tasks()).toEqual(before);
  expect((await muster.api("event_list", { cursor })).items.map(({ type }) => type)).toEqual(["run.completed"]);
});

test("a task marked done, and every id, survive a full run and a newer version of the signal", async () => {
  const muster = await startMuster();
  await muster.run([issue(1), issue(2), issue(3)]);
  await muster.api("task_done", { id: "MU-2" });
  const before = await muster.tasks();

  expect((await cli(["run", "--full", "--json"], muster.env)).json().status).toBe("completed");
  await muster.run([issue(2, { at: NOW, body: "More detail." })]);
  const state = (tasks) => tasks.map(({ id, title, status }) => ({ id, title, status }));
  expect(state(await muster.tasks())).toEqual(state(before));
  expect(before.at(-1)).toMatchObject({ id: "MU-2", status: "done" });
});

test("a late older version does not reopen a closed task, and a reopened issue does", async () => {
  const muster = await startMuster();
  await muster.run([issue(1, { state: "closed", at: "2027-01-04T08:30:00Z" })]);
  expect((await muster.run([issue(1)])).counts.duplicates).toBe(1);
  expect(await muster.tasks()).toMatchObject([{ status: "done" }]);
  await muster.run([issue(1, { at: NOW })]);
  expect(await muster.tasks()).toMatchObject([{ id: "MU-1", status: "todo" }]);
});

test("an alert is one task that closes, returns within a day, and is a linked task when it returns later", async () => {
  const muster = await startMuster();
  const minute = (count: number) => new Date(Date.parse(NOW) - HOUR + count * 1000).toISOString();
  await muster.run(range(1000).map((count) => alert({ at: minute(count) })));
  await muster.run([alert({ at: minute(1001), state: "resolved" })]);
  expect(await muster.tasks()).toMatchObject([{ status: "done" }]);
  await muster.run([alert({ at: minute(1002) })]);
  expect(await muster.tasks()).toMatchObject([{ id: "MU-1", status: "todo" }]);

  await muster.run([alert({ at: minute(1003), state: "resolved" })]);
  muster.advance(3 * DAY);
  await muster.run([alert({})]);
  expect(await muster.tasks()).toMatchObject([
    { id: "MU-2", status: "todo" },
    { id: "MU-1", status: "done" },
  ]);
  expect((await muster.api("task_show", { id: "MU-2" })).links).toMatchObject([{ id: "MU-1", kind: "episode" }]);
});

test("a closed issue's task waits for its prerequisite, which ranks no lower, and then closes", async () => {
  const muster = await startMuster();
  await muster.run([issue(1, { urgency: "low" }), issue(2, { urgency: "high", blocked_by: ["SHOP-1"] })]);
  const [prerequisite, waiting] = await muster.tasks();
  expect(waiting).toMatchObject({ id: "MU-2", blocked_by: ["MU-1"], score: prerequisite.score });
  await expect(muster.api("task_done", { id: "MU-2" })).rejects.toMatchObject({
    code: "blocked",
    details: { blocked_by: ["MU-1"] },
  });

  await muster.run([issue(2, { state: "closed", at: NOW, blocked_by: ["SHOP-1"] })]);
  expect((await muster.api("task_show", { id: "MU-2" })).status).toBe("todo");
  await muster.api("task_done", { id: "MU-1" });
  expect((await muster.api("task_show", { id: "MU-2" })).status).toBe("done");
});

test("a task stops waiting when its tracker lifts the blocker", async () => {
  const muster = await startMuster();
  await muster.run([issue(1), issue(2), issue(3, { blocked_by: ["SHOP-1", "SHOP-2"] })]);
  await muster.run([issue(3, { at: NOW, blocked_by: ["SHOP-2"] })]);
  expect((await muster.api("task_show", { id: "MU-3" })).blocked_by).toEqual(["MU-2"]);
});

test("a comment that arrives before its issue joins it later", async () => {
  const muster = await startMuster();
  await muster.run([{ source: "tracker", id: "c1", kind: "message", thread: "SHOP-1", body: "Same here.", at: NOW }]);
  await muster.run([issue(1)]);
  expect(await muster.tasks()).toMatchObject([{ signals: [{ id: "SHOP-1" }, { id: "c1" }] }]);
});

test("an item that ties two tasks together merges them, and the merged id leads to the survivor", async () => {
  const muster = await startMuster();
  await muster.run([
    alert({ id: "INC-4", type: "incident", title: "Orders time out", links: ["SHOP-7"], at: NOW }),
    { source: "git", id: "shop/api#5", kind: "pull_request", title: "Bound the pool", fixes: ["shop/api#4"], at: NOW },
  ]);
  expect(await muster.tasks()).toHaveLength(2);
  await muster.run([issue(7, { type: "bug", title: "Connection pool runs dry", keys: ["shop/api#4"] })]);
  const [survivor, ...others] = await muster.tasks();
  expect(others).toEqual([]);
  expect(survivor.signals).toHaveLength(3);
  for (const id of ["MU-1", "MU-2"]) expect((await muster.api("task_show", { id })).id).toBe(survivor.id);
});

test("the same signals in overlapping runs make one task each", async () => {
  const muster = await startMuster();
  muster.addWorker();
  const signals = range(300).map((id) => issue(id));
  const runs = await Promise.all([signals, signals.toReversed(), signals].map((batch) => muster.run(batch)));
  expect(runs.reduce((sum, { counts }) => sum + counts.created, 0)).toBe(300);
  expect(await muster.tasks()).toHaveLength(300);
});

test("a score rises by itself as the deadline nears", async () => {
  const muster = await startMuster();
  await muster.run([issue(1, { due: "2027-01-14" })]);
  const [before] = await muster.tasks();
  muster.advance(10 * DAY);
  await followClock(systemContext(muster.runtime, "sweep"));
  await muster.settled();
  const [after] = await muster.tasks();
  expect(after.score).toBeGreaterThan(before.score);
  expect(after.version).toBe(before.version);
});

test("a new member takes over the tasks of their alias", async () => {
  const muster = await startMuster();
  await muster.run([issue(1, { assignee: "rv-dev" })]);
  await muster.api("member_add", { name: "ravi", aliases: ["RV-Dev"] });
  expect(await muster.tasks()).toMatchObject([{ assignee: "ravi" }]);
  expect((await muster.api("plan_show", { member: "ravi" })).slots).toContainEqual(
    expect.objectContaining({ task_id: "MU-1" }),
  );
});

test("a live incident that is assigned to no member is in the triage owner's plan", async () => {
  const muster = await startMuster();
  await muster.join("ravi");
  await muster.run([alert({ urgency: "critical", assignee: "oncall-rota" })]);
  expect((await muster.api("plan_show", {})).slots[0]).toMatchObject({ task_id: "MU-1" });
});

test("a plan counts the ready tasks that it left out, and says when it stopped counting", async () => {
  const muster = await startMuster();
  const blocked = issue("blocked", { blocked_by: ["SHOP-0"], urgency: "low" });
  await muster.run([...range(60).map((number) => issue(number)), blocked]);
  expect(await muster.api("plan_show", {})).toMatchObject({ more: 10 });
  await muster.run(range(60, 1060).map((number) => issue(number)));
  expect((await cli(["plan"], muster.env)).stdout).toMatch(/and at least 1,0\d\d more tasks/);
});

test("a private signal makes a task for its owner alone, and adds nothing to a shared task", async () => {
  const muster = await startMuster();
  const ravi = await muster.join("ravi");
  const mail = { source: "mail", kind: "email", private: true, author: "lee@example.com", to: ["ravi"], at: NOW };
  await muster.run([issue(1)]);
  const before = await muster.api("task_show", { id: "MU-1" });
  await muster.run(
    [
      { ...mail, id: "a", title: "Contract", body: "Could you send me the ZEBRAMARK contract by tomorrow?" },
      { ...mail, id: "b", title: "SHOP-1", body: "SHOP-1 is urgent for ZEBRAMARK, please fix it today." },
    ],
    ravi,
  );

  expect(await muster.tasks(ravi)).toHaveLength(2);
  expect((await ravi("task_show", { id: "MU-1" })).signals).toHaveLength(2);
  expect(JSON.stringify(await ravi("plan_show", {}))).toContain("ZEBRAMARK");
  expect(await muster.api("task_show", { id: "MU-1" })).toEqual(before);
  await expect(muster.api("task_show", { id: "MU-2" })).rejects.toMatchObject({ code: "not_found" });
  const seen = await Promise.all([
    muster.tasks(),
    muster.api("event_list", {}),
    muster.api("plan_show", { member: "ravi" }),
  ]);
  expect(JSON.stringify(seen)).not.toContain("ZEBRAMARK");
});

test("pages of the list hold every task once, in rank order", async () => {
  const muster = await startMuster();
  await muster.run(range(25).map((id) => issue(id, { urgency: ["low", "high", "critical"][id % 3] })));
  const ids = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await muster.api("task_list", { limit: 4, cursor });
    ids.push(...page.items.map(({ id }) => id));
    cursor = page.next_cursor;
  }
  expect(ids).toEqual((await muster.tasks()).map(({ id }) => id));
});
