import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { add } from "./support/queue.ts";

const FILED = { title: "Avatars are blurry", body: "Seen on large screens." };
const TYPED = { title: "Fix the pictures", description: "Ask the design team first." };

test.each([
  ["a task that was added by hand", (api) => add(api, TYPED.title, { description: TYPED.description })],
  [
    "an older issue",
    (_, run) => run([issue(2, { title: TYPED.title, body: TYPED.description, at: "2026-12-20T09:00:00Z" })]),
  ],
  ["an edited task", async (api) => api("task_edit", { id: await add(api, "Pictures"), ...TYPED })],
])("a survivor keeps its words when %s is merged into it, whose words stay readable", async (_, make) => {
  const { api, run } = await startMuster();
  await run([issue(1, FILED)]);
  await make(api, run);
  await api("task_merge", { id: "MU-2", into: "MU-1" });
  expect(await api("task_show", { id: "MU-1" })).toMatchObject({
    title: FILED.title,
    description: FILED.body,
    merged: [{ id: "MU-2", ...TYPED }],
  });
  await api("task_unmerge", { id: "MU-2" });
  expect(await api("task_show", { id: "MU-1" })).toMatchObject({ title: FILED.title, merged: [] });
});

const PRESSING = { due: "2027-01-06", urgency: "critical" };
const RELAXED = { due: "2027-02-01", urgency: "low" };

test.each([
  ["the survivor's source", [PRESSING, {}], [{}, RELAXED]],
  ["the merged task's source", [{}, RELAXED], [PRESSING, {}]],
  ["an edit of the merged task", [{}, RELAXED], [{}, PRESSING]],
  ["a source, where the other's deadline was removed", [PRESSING, {}], [RELAXED, { due: null }]],
])("a merge keeps the earlier deadline and higher urgency of %s, and its undo restores both", async (_, ...tasks) => {
  const { api, run } = await startMuster();
  for (const [place, [filed, edited]] of tasks.entries()) {
    await run([issue(place + 1, filed)]);
    await api("task_edit", { id: `MU-${place + 1}`, ...edited, add_labels: ["seen"] });
  }
  const both = () => Promise.all(["MU-1", "MU-2"].map((id) => api("task_show", { id })));
  const before = (await both()).map(({ due, urgency }) => ({ due, urgency }));
  expect(await api("task_merge", { id: "MU-2", into: "MU-1" })).toMatchObject(PRESSING);
  await api("undo", {});
  expect(await both()).toMatchObject(before);
});

test("when Muster joins two tasks, the words that give way stay readable", async () => {
  const { api, run, tasks } = await startMuster();
  await run([issue(1, FILED)]);
  await api("task_edit", { id: await add(api, "Pictures"), ...TYPED });
  await run([{ ...issue(3), kind: "pull_request", title: "Serve larger avatars", fixes: ["SHOP-1", "MU-2"] }]);
  expect(await tasks()).toHaveLength(1);
  const shown = JSON.stringify(await api("task_show", { id: "MU-1" }));
  for (const text of [FILED.body, TYPED.description]) expect(shown).toContain(text);
});
