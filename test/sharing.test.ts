import { readFileSync } from "node:fs";
import { join as path } from "node:path";
import { HOUR } from "@muster/schema";
import { shipped } from "@muster/schema/shipped";
import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { ids, mail } from "./support/queue.ts";
import { poolOf } from "./support/sql.ts";

const MARKER = "zanzibar";
const REQUEST = "Could you please book the venue for the spring offsite by Friday?";

async function withColleague() {
  const muster = await startMuster();
  const ravi = await muster.join("ravi");
  const seen = async () => {
    await muster.settled();
    const exported = await fetch(`${muster.url}/export`, { headers: { authorization: `Bearer ${ravi.token}` } });
    const answers = [await ravi("task_why", { id: "MU-1" }), await ravi("task_passages", { id: "MU-1" })];
    return (JSON.stringify(answers) + (await exported.text())).toLowerCase();
  };
  return { ...muster, ravi, seen };
}

test("a shared task keeps its words, sender, deadline and place in the inbox", async () => {
  const { api, run, ravi } = await withColleague();
  await run([mail("m1", REQUEST, { author: "dana@example.com" })]);
  await api("task_comment", { id: "MU-1", text: "Near the station" });
  const { title, description, status, urgency, due, type, assignee, comments } = await api("task_show", { id: "MU-1" });
  await api("task_share", { id: "MU-1" });
  expect(await ravi("task_show", { id: "MU-1" })).toMatchObject({
    ...{ title, description, status, urgency, type, assignee, comments, due: expect.stringContaining(due) },
    signals: [{ source: "shared", author: "dana@example.com" }],
  });
  expect(ids(await ravi("task_search", { q: "offsite" }))).toEqual(["MU-1"]);
});

test("a later edit of a private source does not reach the task that was shared from it", async () => {
  const { api, run, seen, advance } = await withColleague();
  await run([issue(1, { private: true, title: "Book the venue", labels: [MARKER] })]);
  await api("task_share", { id: "MU-1" });
  advance(HOUR);
  await run([issue(1, { private: true, title: `Book ${MARKER}`, body: MARKER, at: "2027-01-04T09:30:00Z" })]);
  expect(await seen()).not.toContain(MARKER);
  expect(await api("task_show", { id: "MU-1" })).toMatchObject({ title: "Book the venue" });
});

test("neither the subject nor words that the owner replaced are shared, also not by an undo", async () => {
  const { api, run, seen } = await withColleague();
  await run([mail(`m1@${MARKER}`, `Could you please book the ${MARKER} venue by Friday?`, { title: `On ${MARKER}` })]);
  await api("task_edit", { id: "MU-1", title: `Book ${MARKER}` });
  await api("task_edit", { id: "MU-1", title: "Book the venue", description: "For the offsite." });
  await api("task_share", { id: "MU-1" });
  expect(await seen()).not.toContain(MARKER);
  await api("undo", {}).catch(String);
  expect(await seen()).not.toContain(MARKER);
});

test("forgetting a mail erases the copy that was shared", async () => {
  const { api, run, ravi } = await withColleague();
  await run([mail("m1", REQUEST)]);
  await api("task_share", { id: "MU-1" });
  expect(await api("forget", { id: "m1" })).toMatchObject({ tasks_erased: 1 });
  expect(await ravi("task_search", { q: "offsite" })).toMatchObject({ items: [], signals: [] });
});

test("a private item that reopens after its shared task closed is open work of its owner", async () => {
  const { api, run, tasks, advance } = await withColleague();
  const version = (state: string, at: string) => issue(1, { private: true, state, at: `2027-01-04T${at}:00Z` });
  await run([version("done", "08:00")]);
  await api("task_share", { id: "MU-1" });
  advance(HOUR);
  await run([version("open", "09:30")]);
  expect((await tasks()).filter(({ status }) => status === "todo")).toMatchObject([{ private: true }]);
});

test("a task that an older Muster shared keeps its words, and its mail becomes private again", async () => {
  const { api, run, ravi, seen, runtime } = await withColleague();
  await run([mail("m1", REQUEST, { title: `On ${MARKER}` })]);
  const { title, description, due, status } = await api("task_show", { id: "MU-1" });
  await poolOf(runtime)`update candidates set owner = null, data = (data::jsonb || '{"owner": null}')::json`;
  await poolOf(runtime)`update tasks set owner = null`;
  expect(await seen()).toContain(MARKER);
  const migration = readFileSync(path(shipped.migrations, "0004_shared_copies.sql"), "utf8");
  for (const _ of ["once", "again"]) await poolOf(runtime).unsafe(migration);
  await ravi("task_edit", { id: "MU-1", urgency: "high" });
  expect(await seen()).not.toContain(MARKER);
  expect(await ravi("task_show", { id: "MU-1" })).toMatchObject({ title, description, due, status, signals: [{}] });
  expect(ids(await ravi("task_search", { q: "offsite" }))).toEqual(["MU-1"]);
});
