import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { startMuster } from "./support/muster.ts";

test("a capture goes through the next run and always ends in a task", async () => {
  const muster = await startMuster();
  for (const text of ["Renew the office domain", "hm"]) {
    expect(await muster.api("task_capture", { text })).toMatchObject({ task_id: null, duplicate: false });
  }
  await muster.settled();
  expect(await muster.tasks()).toMatchObject([
    { status: "todo", title: "Renew the office domain" },
    { status: "todo" },
  ]);
});

test("an urgent capture is a ranked task at once, with no worker", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("task_capture", { text: "The invoice job is late", severity: 3 });
  const { task_id } = await muster.api("task_capture", { text: "Checkout returns 500", severity: 4 });
  const tasks = await muster.tasks();
  expect(tasks).toMatchObject([{ id: task_id, urgency: "critical", live: true }, { urgency: "high" }]);
  expect(tasks[1].score).toBeGreaterThan(0);
});

test("the status says whether a capture is new, a repeat or blank", async () => {
  const muster = await startMuster();
  const post = async (body: object) => {
    const headers = { "content-type": "application/json" };
    return (await muster.fetch("/capture", { method: "POST", headers, body: JSON.stringify(body) })).status;
  };
  const capture = { text: "Backup failed", client_key: "backup" };
  expect([await post(capture), await post(capture), await post({ text: " \n" })]).toEqual([201, 200, 400]);
  expect([await post({ ...capture, client_key: " " }), await post({ ...capture, client_key: " " })]).toEqual([
    201, 201,
  ]);
});

test.each([1, 4])("many copies sent at once at severity %i make one task", async (severity) => {
  const muster = await startMuster();
  const capture = { text: "Backup failed", client_key: "backup", severity };
  const answers = await Promise.all(range(30).map(() => muster.api("task_capture", capture)));
  await muster.settled();
  expect(answers.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
  expect(await muster.api("task_capture", capture)).toEqual({ task_id: "MU-1", duplicate: true, occurrences: 31 });
  expect(await muster.tasks()).toHaveLength(1);
});

test("new text under a key joins its open task, and a higher severity raises it", async () => {
  const muster = await startMuster();
  await muster.api("task_capture", { text: "Backup is slow", client_key: "backup", severity: 1 });
  await muster.settled();
  await muster.api("task_capture", { text: "Backup is slow", client_key: "backup", severity: 3 });
  expect(await muster.tasks()).toMatchObject([{ urgency: "high" }]);
  const raised = await muster.api("task_capture", { text: "Nothing was saved", client_key: "backup", severity: 5 });
  expect(raised).toMatchObject({ task_id: "MU-1", duplicate: false });
  expect(await muster.tasks()).toMatchObject([{ urgency: "critical" }]);
});

test("after its task is done, the same capture is a new episode if urgent, and otherwise a repeat", async () => {
  const muster = await startMuster();
  const capture = { text: "Backup failed", client_key: "backup" };
  await muster.api("task_capture", { ...capture, severity: 3 });
  await muster.api("task_done", { id: "MU-1" });
  expect(await muster.api("task_capture", capture)).toMatchObject({ task_id: "MU-1", duplicate: true });
  expect(await muster.api("task_capture", { ...capture, severity: 3 })).toMatchObject({
    task_id: "MU-2",
    duplicate: false,
  });
});

test("a key belongs to the member who sent it", async () => {
  const muster = await startMuster();
  const cron = await muster.join("cron", "agent", "capture");
  const mine = await muster.api("task_capture", { text: "Backup failed", client_key: "job", severity: 3 });
  const theirs = await cron("task_capture", { text: "Sitemap was not rebuilt", client_key: "job", severity: 3 });
  expect(theirs.task_id).not.toBe(mine.task_id);
});
