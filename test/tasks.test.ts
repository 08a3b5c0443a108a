import { DAY } from "@muster/schema";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { add, ids } from "./support/queue.ts";
import { holdInsert } from "./support/runs.ts";

test("an added task is ranked at once, keeps what was given, and names its possible duplicates", async () => {
  const { api } = await startMuster({ worker: false });
  const original = await add(api, "Invoice export times out for large accounts");
  await add(api, "Rename the billing tab");
  const given = {
    urgency: "high",
    due: "2027-01-08",
    labels: ["billing"],
    kind: "scout",
    estimate_minutes: 45,
  } as const;
  const task = await api("task_add", {
    ...given,
    labels: ["billing"],
    title: "invoice export times out on large accounts",
    assignee: "me",
  });
  expect(task).toMatchObject({
    ...given,
    title: "invoice export times out on large accounts",
    assignee: "mina",
    status: "todo",
    version: 1,
  });
  expect(task.score).toBeGreaterThan(0);
  expect(ids({ items: task.similar.filter(({ likely }) => likely) })).toEqual([original]);
  expect(await api("task_add", { text: "Please renew the certificate by Friday" })).toMatchObject({
    due: "2027-01-08",
  });
  await expect(api("task_add", {})).rejects.toMatchObject({ code: "invalid" });
});

test("edits to different fields at once all hold, also after the task is rescored and its source changes", async () => {
  const muster = await startMuster();
  await muster.run([issue(1, { labels: ["old"] })]);
  const edits = [
    { title: "Ours" },
    { urgency: "low" as const },
    { assignee: "ravi" },
    { remove_labels: ["old"] },
    ...range(8).map((n) => ({ add_labels: [`l${n}`] })),
  ];
  await Promise.all(edits.map((edit) => muster.api("task_edit", { id: "MU-1", ...edit })));
  await muster.run([issue(1, { labels: ["old"], urgency: "high", assignee: "sam", at: "2027-01-04T08:30:00Z" })]);
  await muster.settled();
  expect(await muster.api("task_show", { id: "MU-1" })).toMatchObject({
    title: "Ours",
    urgency: "low",
    assignee: "ravi",
    labels: range(8).map((n) => `l${n}`),
  });
});

test("of edits that name one version one wins, and a refused edit stores nothing", async () => {
  const { api } = await startMuster({ worker: false });
  const id = await add(api, "Rotate the keys");
  const outcomes = await Promise.allSettled(
    range(5).map((n) => api("task_edit", { id, version: 1, title: `Title ${n}`, labels: ["x"] })),
  );
  expect(outcomes.map((outcome) => (outcome.status === "rejected" ? outcome.reason.code : "ok")).sort()).toEqual([
    "ok",
    ...Array(4).fill("stale_version"),
  ]);
  expect((await api("event_list", { task: id })).items.map(({ type }) => type)).toEqual([
    "task.created",
    "task.updated",
  ]);
  await add(api, "Find the keys", { parent: id });
  await expect(api("task_edit", { id, urgency: "critical", status: "done" })).rejects.toMatchObject({
    code: "blocked",
  });
  expect(await api("task_show", { id })).toMatchObject({ urgency: "medium", status: "todo" });
});

test("open prerequisites keep a task from being ready, claimed or closed, and are named", async () => {
  const { api } = await startMuster({ worker: false });
  const first = [await add(api, "Design it"), await add(api, "Buy it")] as const;
  const id = await add(api, "Ship it", { blocked_by: [...first] });
  for (const operation of ["task_done", "task_dismiss", "task_claim"] as const) {
    await expect(api(operation, { id })).rejects.toMatchObject({ code: "blocked", details: { blocked_by: first } });
  }
  expect(ids(await api("task_next", {}))).not.toContain(id);
  await Promise.all([api("task_done", { id: first[0] }), api("task_dismiss", { id: first[1] })]);
  expect(ids(await api("task_next", {}))).toEqual([id]);
  await api("task_reopen", { id: first[0] });
  expect(ids(await api("task_next", {}))).toEqual([first[0]]);
  expect(await api("task_depend", { id, on: first[0], remove: true })).toMatchObject({ blocked_by: [] });
});

test("a cycle is refused and shown, also when two requests race to make it", async () => {
  const { api } = await startMuster({ worker: false });
  const [a, b] = [await add(api, "One"), await add(api, "Two")];
  const c = await add(api, "Three", { blocked_by: [b] });
  const outcomes = await Promise.allSettled([
    api("task_depend", { id: a, on: c }),
    api("task_depend", { id: b, on: a }),
  ]);
  const refusals = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? outcome.reason : []));
  expect(refusals).toMatchObject([{ code: "cycle", details: { cycle: { length: 4 } } }]);
  await expect(api("task_depend", { id: a, on: a })).rejects.toMatchObject({ code: "cycle" });
});

test("two links that have no task in common cannot race to close a cycle", async () => {
  const muster = await startMuster({ worker: false });
  const { api } = muster;
  const [b, d] = [await add(api, "Second"), await add(api, "Fourth")];
  const [a, c] = [await add(api, "First", { blocked_by: [b] }), await add(api, "Third", { blocked_by: [d] })];
  const { waiting, release } = await holdInsert(muster, "links", "true");
  const outcomes = Promise.allSettled([api("task_depend", { id: b, on: c }), api("task_depend", { id: d, on: a })]);
  await waiting(2);
  await release();
  expect((await outcomes).filter(({ status }) => status === "rejected")).toMatchObject([{ reason: { code: "cycle" } }]);
});

test("a link and its undo do not wait for a fusion, but keeping two tasks apart does", async () => {
  const muster = await startMuster({ worker: false });
  const { api } = muster;
  const [a, b] = [await add(api, "One"), await add(api, "Two")];
  const { waiting, release } = await holdInsert(muster, "tasks", "true");
  const added = add(api, "Three");
  await waiting(1);
  await api("task_depend", { id: a, on: b });
  expect(await api("undo", {})).toMatchObject({ undone: [{ task_id: a }] });
  const apart = api("task_link", { id: a, to: b, kind: "apart" });
  await waiting(2);
  await release();
  expect(await Promise.all([added, apart])).toMatchObject(["MU-3", { id: a }]);
});

test("a split makes all its subtasks or none, and the task waits for them", async () => {
  const { api, tasks } = await startMuster({ worker: false });
  const id = await add(api, "Move to the new cluster", { urgency: "high" });
  await expect(
    api("task_plan", { id, subtasks: [{ title: "Copy" }, { title: "Switch", after: [2] }] }),
  ).rejects.toMatchObject({ code: "invalid" });
  expect(await tasks()).toHaveLength(1);
  expect(await api("task_plan", { id, subtasks: [{ title: "Copy" }, { title: "Switch", after: [1] }] })).toMatchObject({
    blocked_by: ["MU-2", "MU-3"],
    subtasks: [
      { parent: id, urgency: "high", blocked_by: [] },
      { parent: id, blocked_by: ["MU-2"] },
    ],
  });
  expect(ids(await api("task_next", {}))).toEqual(["MU-2"]);
});

test("a snoozed task is ready again when its time comes, and a pinned one is first", async () => {
  const { api, advance } = await startMuster({ worker: false });
  const [urgent, minor] = [
    await add(api, "Fix the login", { urgency: "high" }),
    await add(api, "Tidy the wiki", { urgency: "low" }),
  ];
  await api("task_snooze", { id: urgent, until: "1d" });
  expect(ids(await api("task_next", {}))).toEqual([minor]);
  advance(DAY + 1000);
  const page = await api("task_next", { limit: 1 });
  expect([ids(page), ids(await api("task_next", { cursor: page.next_cursor ?? "" }))]).toEqual([[urgent], [minor]]);
  await api("task_edit", { id: minor, pinned: true });
  expect(ids(await api("task_next", {}))).toEqual([minor, urgent]);
});

test("promote turns a scout into a ship on the same row, and refuses a closed task", async () => {
  const { api } = await startMuster({ worker: false });
  const [open, closed] = [
    await add(api, "Compare queues", { kind: "scout" }),
    await add(api, "Compare caches", { kind: "scout" }),
  ];
  expect(await api("task_promote", { id: open })).toMatchObject({ id: open, kind: "ship", deliverable: "pr" });
  await api("task_done", { id: closed });
  await expect(api("task_promote", { id: closed })).rejects.toMatchObject({ code: "conflict" });
});

test("a bulk edit closes tasks in whatever order they allow, and says which refused", async () => {
  const { api } = await startMuster({ worker: false });
  const [parent, other] = [await add(api, "Parent"), await add(api, "Other")];
  const child = await add(api, "Child", { parent });
  await add(api, "Left open", { parent: other });
  const outcome = await api("task_edit_many", { ids: [parent, other, child, "MU-99"], status: "done" });
  expect(ids(outcome).sort()).toEqual([parent, child]);
  expect(outcome.refused).toMatchObject([
    { id: other, code: "blocked" },
    { id: "MU-99", code: "not_found" },
  ]);
});

test("a commit closes a task once, even a held one, but not while it is blocked", async () => {
  const muster = await startMuster();
  const { api } = muster;
  const [held, blocked, named] = [
    await add(api, "Fix the cart"),
    await add(api, "Fix the till"),
    await add(api, "Fix the shelf"),
  ];
  await add(api, "Order parts", { parent: blocked });
  await (await muster.join("builder", "agent"))("task_claim", { id: held });
  const push = (ref: string, id: string, message: string) => ({
    name: "push.json",
    content: Buffer.from(
      JSON.stringify({
        ref,
        before: "0".repeat(40),
        after: id.repeat(40),
        pusher: { name: "ravi" },
        repository: { full_name: "shop/cart", default_branch: "main", html_url: "https://github.com/shop/cart" },
        commits: [{ id: id.repeat(40), message, timestamp: "2027-01-04T09:00:00Z", author: { name: "ravi" } }],
      }),
    ).toString("base64"),
  });
  const send = async (...commit: Parameters<typeof push>) => {
    await api("run_show", { id: (await api("run_start", { files: [push(...commit)] })).id, wait: 60 });
    return Promise.all([held, blocked, named].map(async (id) => (await api("task_show", { id })).status));
  };
  const message = `Mend things\n\nFixes ${held}. Closes ${blocked}. Ref ${named}`;
  expect(await send("refs/heads/feature", "a", message)).toEqual(["in_progress", "todo", "todo"]);
  expect(await send("refs/heads/main", "a", message)).toEqual(["done", "todo", "todo"]);
  await api("task_reopen", { id: held });
  expect(await send("refs/heads/main", "a", message)).toEqual(["todo", "todo", "todo"]);
  await send("refs/heads/main", "b", `Prepare the shelf\n\nRef ${named}`);
  expect((await api("task_show", { id: named })).signals).toHaveLength(2);
});

test("closing a task again with the same note adds no second comment, and another note is kept", async () => {
  const { api } = await startMuster({ worker: false });
  const { id } = await api("task_add", { title: "Renew the permits" });
  for (const note of ["Paid", "Paid", "Filed too"]) await api("task_done", { id, note });
  expect((await api("task_show", { id })).comments).toMatchObject([{ text: "Paid" }, { text: "Filed too" }]);
});
