import { workScoutTasks } from "@muster/core/research/researcher";
import { systemContext } from "@muster/core/runtime/system";
import { loadDocuments } from "@muster/core/tasks/documents";
import { MINUTE } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { expect, test } from "vitest";
import { misbehave, startModelServer } from "./support/model-server.ts";
import { eventually, type Muster, OWNER, startMuster } from "./support/muster.ts";
import { CAUSE, failedExport, soundResearcher } from "./support/research.ts";

const scout = { title: "Find out why the export failed", kind: "scout", assignee: "researcher" } as const;

function once(muster: Muster, id: string, expected: object) {
  return eventually(async () => {
    await workScoutTasks(systemContext(muster.runtime, "sweep"));
    muster.runtime.dispatcher.nudge();
    const task = await muster.api("task_show", { id });
    expect(task).toMatchObject(expected);
    return task;
  });
}

test("a scout task ends with a report from shared sources attached, and can be promoted", async () => {
  const muster = await startMuster();
  const secret = { source: "mail", id: "m1", kind: "email", private: true, body: "The export failed because of Theo." };
  await muster.run([failedExport, secret]);
  const ship = await muster.api("task_add", { ...scout, title: "Enlarge the disk", kind: "ship" });
  expect((await muster.api("member_list", {})).items.map(({ name }) => name)).toEqual([OWNER]);
  const { id } = await muster.api("task_add", scout);

  const { comments } = await once(muster, id, { assignee: OWNER, status: "todo", holder: null, failures: 0 });
  expect(comments).toMatchObject([{ author: "researcher", text: expect.stringContaining(CAUSE) }]);
  expect(comments[0]?.text).not.toMatch(/Theo|Find out why/);
  const [document] = await loadDocuments(systemContext(muster.runtime, "run"), [taskId.parse(id)]);
  expect(document?.text).not.toContain("batch host");
  const ravi = await muster.join("ravi");
  expect((await ravi("research_list", { task: id })).items).toMatchObject([{ task_id: id, outcome: "ANSWERED" }]);
  expect(await muster.api("task_promote", { id })).toMatchObject({ kind: "ship", deliverable: "pr" });
  expect(await muster.api("task_show", { id: ship.id })).toMatchObject({ holder: null, comments: [] });

  await muster.api("forget", { source: "tracker" });
  const left = [
    await ravi("task_show", { id }),
    await ravi("research_list", {}),
    await ravi("task_search", { q: "batch" }),
  ];
  expect(JSON.stringify(left)).not.toContain("batch host");
  expect(left[2]).toMatchObject({ items: [] });
});

test("the researcher's failures park the task and then escalate it", async () => {
  const muster = await startMuster();
  const { id } = await muster.api("task_add", { ...scout, title: "How do we hack a competitor's shop?" });
  for (const failures of [1, 2]) {
    await once(muster, id, { failures, holder: null, assignee: "researcher" });
    muster.advance(6 * MINUTE);
  }
  const { comments } = await once(muster, id, { assignee: OWNER, status: "todo" });
  expect(comments).toMatchObject([
    { author: null, text: expect.stringMatching(/3 times.*researcher: The safety check/s) },
  ]);
});

test("a model's outage is no failure, and a task that was taken back gets no report", async () => {
  const held = Promise.withResolvers<object>();
  const model = await startModelServer({ ...soundResearcher(), outline: () => held.promise });
  const muster = await startMuster({ env: model.env });
  await muster.run([failedExport]);
  const { id } = await muster.api("task_add", scout);
  await once(muster, id, { holder: "researcher", status: "in_progress" });
  await muster.api("task_edit", { id, assignee: OWNER });
  held.resolve(soundResearcher().outline as object);
  await eventually(async () => expect(await muster.sql`select from reports where claim_token is null`).toHaveLength(1));
  expect(await muster.api("task_show", { id })).toMatchObject({ assignee: OWNER, comments: [] });

  model.scripts["safety.review"] = misbehave.error(401);
  await muster.api("task_edit", { id, assignee: "researcher", title: "Investigate why the export failed" });
  await once(muster, id, { start_at: expect.any(String), failures: 0, holder: null, comments: [] });
});
