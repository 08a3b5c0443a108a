import { expect, test } from "vitest";
import { NOW, startMuster } from "./support/muster.ts";

const at = (minute: number) => new Date(Date.parse(NOW) + (minute - 60) * 60_000).toISOString();
const said = (minute: number, author: string, body: string, fields = {}) => ({
  ...{ source: "chat", id: `m${minute}`, kind: "message", at: at(minute), author, body },
  ...fields,
});
const report = said(1, "priya", "The invoice export shows the wrong date format for annual plans.");
const taken = said(2, "ravi", "I'll fix it today.", { thread: "m1" });
const fixed = said(3, "ravi", "Done, I fixed it and the fix is deployed.", { thread: "m1" });

test("each reply has its thread judged again, and the task keeps its id", async () => {
  const muster = await startMuster();
  await muster.run([report]);
  expect(await muster.tasks()).toMatchObject([{ id: "MU-1", assignee: null }]);

  await muster.run([taken]);
  expect(await muster.tasks()).toMatchObject([{ id: "MU-1", assignee: "ravi", probably_done: false }]);
  await muster.run([fixed]);
  expect(
    (await muster.tasks()).map(({ id, status, probably_done }) => [id, probably_done || status === "done"]),
  ).toEqual([["MU-1", true]]);
});

test("a reply that comes before what it answers gives the same task", async () => {
  const muster = await startMuster();
  await muster.run([taken]);
  await muster.run([report]);
  expect(await muster.tasks()).toMatchObject([{ title: expect.stringMatching(/invoice export/i), assignee: "ravi" }]);
});

test("a private reply changes nothing of its shared thread's task", async () => {
  const muster = await startMuster();
  await muster.run([report]);
  const before = await muster.api("task_show", { id: "MU-1" });
  await muster.run([
    { ...taken, private: true },
    { ...fixed, private: true },
  ]);
  expect(await muster.api("task_show", { id: "MU-1" })).toMatchObject({
    ...{ title: before.title, status: before.status, assignee: null, probably_done: false },
  });
});

test("talk joins a stored issue that tells of its problem in other words, and stores no name of its matches", async () => {
  const muster = await startMuster();
  const title = "Wrong date format in the invoice export of annual plans";
  await muster.run([{ source: "tracker", id: "1", kind: "issue", title, at: at(0) }]);
  await muster.run([report]);
  expect((await muster.tasks()).map(({ title, signals }) => [title, signals.length])).toEqual([[title, 2]]);
  expect(await muster.sql`select from candidates where data -> 'marks' -> 'same' is not null`).toHaveLength(0);
});

test("forgetting one message of a conversation leaves none of its words in the others' task", async () => {
  const muster = await startMuster();
  const secret = said(1, "priya", "The zeppelin ledger is showing wrong totals.");
  await muster.run([secret, said(2, "priya", "@ravi can you open a ticket for it?", { thread: "m1" })]);
  await muster.api("forget", { source: "chat", id: "m1" });
  const kept = await muster.sql`select data::text as text from candidates union all select tasks::text from tasks`;
  expect(kept.length).toBeGreaterThan(0);
  expect(JSON.stringify(kept)).not.toMatch(/zeppelin/i);
});

test("an earlier reading of a message does not replace a later one", async () => {
  const muster = await startMuster();
  await muster.run([report, taken]);
  await muster.sql`update candidates set data = jsonb_set(data::jsonb, '{marks,read_at}', '9000000000000000')::json`;
  const stored = () =>
    muster.sql`select data::text from candidates where data ->> 'source_id' <> 'm3' order by signal_id, slot`;
  const before = await stored();
  await muster.run([fixed]);
  expect(await stored()).toEqual(before);
});
