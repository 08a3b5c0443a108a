import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { cli } from "./support/processes.ts";
import { mail } from "./support/queue.ts";

/** G-2 lies under G-1. MU-1 has the subtasks MU-2 and MU-3, and MU-3 has MU-4. */
async function withGoals(options = { worker: false }) {
  const muster = await startMuster(options);
  const { api } = muster;
  await api("goal_add", { title: "Sell more", why: "The shop must pay for itself" });
  await api("goal_add", { title: "Faster checkout", parent: "G-1" });
  await api("goal_add", { title: "Pass the audit" });
  await api("task_add", { title: "Rebuild the payment step" });
  await api("task_plan", { id: "MU-1", subtasks: [{ title: "Draw the form" }, { title: "Store cards" }] });
  await api("task_add", { title: "Choose a vault", parent: "MU-3" });
  const goalOf = async (id: string) => {
    const { goal_source, goal_chain } = await api("task_show", { id });
    return [goal_source, ...goal_chain.map((goal) => goal.id)].join(" ");
  };
  const serving = async (goal: string) => (await api("task_list", { goal })).items.map(({ id }) => id).sort();
  return { ...muster, goalOf, serving };
}

test("a shared subtask keeps the goal of its private parent, and only it counts for the team", async () => {
  const { api, join, run } = await startMuster();
  await run([mail("m1", "Could you please send the contract to legal by Friday?")]);
  await api("goal_add", { title: "Sell more" });
  await api("goal_link", { task: "MU-1", goal: "G-1" });
  await api("task_add", { title: "Print two copies", parent: "MU-1" });
  await api("task_share", { id: "MU-2" });
  const ravi = await join("ravi");
  expect(await ravi("task_show", { id: "MU-2" })).toMatchObject({ goal_source: "parent", goal_chain: [{ id: "G-1" }] });
  expect(await ravi("goal_show", { id: "G-1" })).toMatchObject({ open: 1, tasks: [{ id: "MU-2" }] });
  expect(await api("goal_show", { id: "G-1" })).toMatchObject({ open: 2 });
});

test("a task's goal is its own, or else its nearest ancestor's", async () => {
  const { api, goalOf } = await withGoals();
  expect(await goalOf("MU-4")).toBe("none");
  await api("goal_link", { task: "MU-1", goal: "G-2" });
  expect([await goalOf("MU-1"), await goalOf("MU-4")]).toEqual(["direct G-2 G-1", "parent G-2 G-1"]);
  await api("goal_link", { task: "MU-3", goal: "G-3" });
  expect([await goalOf("MU-2"), await goalOf("MU-4")]).toEqual(["parent G-2 G-1", "parent G-3"]);
  await api("goal_link", { task: "MU-3", goal: null });
  expect(await goalOf("MU-4")).toBe("parent G-2 G-1");
});

test("next and claim say what a task is for", async () => {
  const { api } = await withGoals();
  await api("goal_link", { task: "MU-1", goal: "G-2" });
  const purpose = { goal_source: "parent", goal_chain: [{ id: "G-2" }, { why: "The shop must pay for itself" }] };
  expect((await api("task_next", {})).items).toMatchObject([purpose, purpose]);
  expect(await api("task_claim", { id: "MU-2" })).toMatchObject(purpose);
  expect(await api("task_claim_next", {})).toMatchObject(purpose);
});

test("a goal counts and lists the tasks under it and under its sub-goals, each once", async () => {
  const { api, serving } = await withGoals();
  for (const [task, goal] of Object.entries({ "MU-1": "G-2", "MU-2": "G-1", "MU-3": "G-3" })) {
    await api("goal_link", { task, goal });
  }
  expect(await Promise.all(["G-1", "G-2", "G-3"].map(serving))).toEqual([["MU-1", "MU-2"], ["MU-1"], ["MU-3", "MU-4"]]);
  await api("task_done", { id: "MU-2" });
  await api("task_dismiss", { id: "MU-4" });
  expect((await api("goal_list", {})).items.map(({ open, done }) => `${open}/${done}`)).toEqual(["1/1", "1/0", "1/0"]);
  expect(await api("goal_show", { id: "G-1" })).toMatchObject({ children: [{ id: "G-2" }], tasks: [{ id: "MU-1" }] });
  await expect(serving("G-9")).rejects.toThrow("There is no goal G-9.");
});

test("a goal follows a merge unless the survivor has its own, and an unmerge puts it back", async () => {
  const { api, goalOf, serving } = await withGoals();
  for (const title of ["Renew the domain", "Pay the registrar"]) await api("task_add", { title });
  await api("goal_link", { task: "MU-5", goal: "G-3" });
  await api("task_merge", { id: "MU-5", into: "MU-6" });
  expect([await goalOf("MU-6"), await serving("G-3")]).toEqual(["direct G-3", ["MU-6"]]);
  await api("goal_link", { task: "MU-6", goal: "G-1" });
  expect([await goalOf("MU-6"), await serving("G-3")]).toEqual(["direct G-1", []]);
  await api("goal_link", { task: "MU-6", goal: null });
  expect(await goalOf("MU-6")).toBe("none");
  await api("task_unmerge", { id: "MU-5" });
  expect([await goalOf("MU-5"), await goalOf("MU-6")]).toEqual(["direct G-3", "none"]);
});

test("a change of goal can be undone, unless it has changed since", async () => {
  const { api, join, goalOf } = await withGoals();
  for (const goal of ["G-3", "G-1"]) await api("goal_link", { task: "MU-1", goal });
  await api("undo", {});
  expect(await goalOf("MU-1")).toBe("direct G-3");
  await (await join("ravi"))("goal_link", { task: "MU-1", goal: "G-1" });
  expect((await api("undo", {})).kept).toMatchObject([{ what: "the change of goal" }]);
});

test("a cycle of goals is refused and shown, also when two requests race to make it", async () => {
  const { api } = await withGoals();
  await expect(api("goal_edit", { id: "G-1", parent: "G-2" })).rejects.toMatchObject({
    code: "cycle",
    details: { cycle: ["G-1", "G-2", "G-1"] },
  });
  await expect(api("goal_edit", { id: "G-3", parent: "G-3" })).rejects.toMatchObject({ code: "cycle" });
  const moves = [api("goal_edit", { id: "G-1", parent: "G-3" }), api("goal_edit", { id: "G-3", parent: "G-2" })];
  expect((await Promise.allSettled(moves)).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("two edits of a goal at once both hold", async () => {
  const { api } = await withGoals();
  await Promise.all([api("goal_edit", { id: "G-3", why: "Law" }), api("goal_edit", { id: "G-3", status: "paused" })]);
  expect(await api("goal_show", { id: "G-3" })).toMatchObject({ why: "Law", status: "paused" });
});

test("a private task counts towards a goal only for its owner", async () => {
  const { api, join, run } = await withGoals({ worker: true });
  const ravi = await join("ravi");
  await run([issue(1, { private: true })], ravi);
  await ravi("goal_link", { task: "MU-5", goal: "G-3" });
  expect(await ravi("goal_show", { id: "G-3" })).toMatchObject({ open: 1, tasks: [{ id: "MU-5" }] });
  expect(await api("goal_show", { id: "G-3" })).toMatchObject({ open: 0, tasks: [] });
});

test("the CLI links a task to a goal, and shows the one with the other", async () => {
  const { env } = await withGoals();
  const linked = await cli(["goal", "link", "MU-1", "G-2"], env);
  expect(linked.stdout).toBe("MU-1 serves G-2 Faster checkout → G-1 Sell more.\n");
  const [goal, task] = await Promise.all([cli(["goal", "show", "G-1"], env), cli(["show", "MU-4"], env)]);
  expect(goal.stdout).toMatch(/4 open.*Faster checkout.*Choose a vault/s);
  expect(task.stdout).toContain("G-2 Faster checkout");
});
