import type { Client } from "@muster/schema/client";
import { omit } from "es-toolkit";
import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { add, ids } from "./support/queue.ts";

async function snapshot(api: Client) {
  const tasks = await Promise.all(
    ids(await api("task_list", { all: true }))
      .sort()
      .map((id) => api("task_show", { id })),
  );
  return tasks.map((task) => ({
    ...omit(task, ["version", "similar"]),
    links: task.links.filter(({ kind }) => kind !== "apart"),
  }));
}

test("a merged task's id leads to its survivor, and an unmerge puts everything back", async () => {
  const { api, run, settled } = await startMuster();
  await run([issue(1, { urgency: "low" }), issue(2, { urgency: "high", due: "2027-01-06", labels: ["db"] })]);
  await add(api, "A part of the second", { parent: "MU-2" });
  await add(api, "Waits for the second", { blocked_by: ["MU-2"] });
  await api("task_edit", { id: "MU-2", assignee: "ravi", add_labels: ["ours"], skills: ["sql"] });
  await api("task_comment", { id: "MU-2", text: "Seen twice" });
  await settled();
  const before = await snapshot(api);

  const merged = {
    id: "MU-1",
    urgency: "high",
    due: "2027-01-06",
    assignee: "ravi",
    labels: ["db", "ours"],
    blocked_by: ["MU-3"],
  };
  expect(await api("task_merge", { id: "MU-2", into: "MU-1" })).toMatchObject(merged);
  expect(await api("task_why", { id: "MU-2" })).toMatchObject({
    id: "MU-1",
    merges: [{ id: "MU-2", reason: "merged by mina" }],
  });
  expect(await api("task_show", { id: "MU-4" })).toMatchObject({ blocked_by: ["MU-1"] });
  expect(await api("task_unmerge", { id: "MU-2" })).toMatchObject({ id: "MU-2" });
  await settled();
  expect(await snapshot(api)).toEqual(before);
});

test("an unmerge does not make a task wait for one that was erased meanwhile", async () => {
  const { api, run } = await startMuster();
  await run([issue(1)]);
  const [into, id] = [await add(api, "One"), await add(api, "Two", { blocked_by: ["MU-1"] })];
  await api("task_merge", { id, into });
  await api("forget", { id: "SHOP-1" });
  expect(await api("task_unmerge", { id })).toMatchObject({ id, blocked_by: [] });
});

test("an unmerge brings back a subtask whose parent was erased meanwhile", async () => {
  const { api, run } = await startMuster();
  await run([issue(1)]);
  const [into, id] = [await add(api, "One"), await add(api, "Two", { parent: "MU-1" })];
  await api("task_merge", { id, into });
  await api("forget", { id: "SHOP-1" });
  expect(await api("task_unmerge", { id })).toMatchObject({ id, parent: null });
});

test("merges never go in a circle, and never hide open work in a closed task", async () => {
  const { api, tasks } = await startMuster({ worker: false });
  const [a, b] = [await add(api, "One"), await add(api, "Two")];
  const outcomes = await Promise.allSettled([
    api("task_merge", { id: a, into: b }),
    api("task_merge", { id: b, into: a }),
  ]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(await tasks()).toHaveLength(1);
  const last = await add(api, "Last", { blocked_by: [await add(api, "Between", { blocked_by: [a] })] });
  await expect(api("task_merge", { id: last, into: a })).rejects.toMatchObject({ code: "cycle" });
  await api("task_done", { id: a });
  await expect(api("task_merge", { id: last, into: a })).rejects.toMatchObject({ code: "conflict" });
});

test("a signal that was taken out of a task never joins it again", async () => {
  const { api, run, tasks } = await startMuster();
  const change = {
    source: "tracker",
    id: "PR-9",
    kind: "pull_request",
    title: "Include archived orders",
    body: "Fixes SHOP-1",
  };
  await run([issue(1), { ...change, at: "2027-01-04T08:10:00Z" }]);
  expect(await tasks()).toHaveLength(1);
  expect(await api("task_unmerge", { id: "MU-1" })).toMatchObject({ id: "MU-2", signals: [{ id: "PR-9" }] });
  await run([{ ...change, body: "Fixes SHOP-1, at last", at: "2027-01-04T08:20:00Z" }]);
  expect(await tasks()).toHaveLength(2);
  await expect(api("task_unmerge", { id: "MU-1" })).rejects.toMatchObject({ code: "conflict" });
});

test("each undo takes back one more of the caller's changes", async () => {
  const { api, settled } = await startMuster();
  const [a, b] = [await add(api, "Rotate the keys"), await add(api, "Tidy the wiki")];
  const changes = [
    () => api("task_edit", { id: a, title: "Other", due: "2027-02-01", add_labels: ["x"], start_at: "2h" }),
    () => api("task_depend", { id: a, on: b }),
    () => api("task_depend", { id: a, on: b, remove: true }),
    () => api("task_claim", { id: b }),
    () => api("task_merge", { id: b, into: a }),
    () => api("task_comment", { id: a, text: "Hm" }),
  ];
  const states = [];
  for (const change of changes) {
    await settled();
    states.push(await snapshot(api));
    await change();
  }
  for (const state of states.reverse()) {
    expect((await api("undo", {})).kept).toEqual([]);
    await settled();
    expect(await snapshot(api)).toEqual(state);
  }
});

test("a person takes back what a runaway agent did, except where someone has changed it since", async () => {
  const { api, join } = await startMuster({ worker: false });
  const [agent, rival] = [await join("builder", "agent"), await join("rival", "agent")];
  const [a, b] = [await add(api, "Rotate the keys"), await add(api, "Tidy the wiki")];
  await agent("task_edit", { id: a, title: "Nonsense", urgency: "low" });
  await agent("task_dismiss", { id: b });
  const junk = await add(agent, "Junk");
  await api("task_edit", { id: a, urgency: "high" });
  await expect(rival("undo", { actor: "builder", since: "1h" })).rejects.toMatchObject({ code: "forbidden" });
  expect((await api("undo", { actor: "builder", since: "1h" })).kept).toMatchObject([
    { task_id: a, what: "the change of urgency" },
  ]);
  expect(await Promise.all([a, b, junk].map((id) => api("task_show", { id })))).toMatchObject([
    { title: "Rotate the keys", urgency: "high" },
    { status: "todo" },
    { status: "dismissed" },
  ]);
});
