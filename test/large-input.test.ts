import { join } from "node:path";
import { REPEATS_KEPT } from "@muster/agents/fuse/repeats";
import { loadBoard } from "@muster/core/fusion/fuse";
import { deliver, LONG_INPUT } from "@muster/core/runs/deliveries";
import { systemContext } from "@muster/core/runtime/system";
import { CANDIDATES_IN_A_PART } from "@muster/core/signals/extract";
import { shipped } from "@muster/schema/shipped";
import { deliveryOfSignal } from "@muster/sources";
import { extractStage } from "@muster/worker/stages/extract";
import { ingestStage } from "@muster/worker/stages/ingest";
import { countBy, range } from "es-toolkit";
import { expect, test } from "vitest";
import { issue, type Muster, NOW, startMuster } from "./support/muster.ts";
import { attemptAt, minutes } from "./support/runs.ts";
import { poolOf } from "./support/sql.ts";

const OUTAGE = "Checkout is down, customers get 502 errors on every payment";

async function mostTasksInOneTransaction({ sql: pool }: Muster) {
  const [{ most }] =
    await pool`select max(count) as most from (select count(*) from task_terms group by xmin::text) slices`;
  return most;
}

test("a signal with many candidates is fused in slices, and its next version withdraws only what it lacks", async () => {
  const muster = await startMuster();
  const statuses = async () =>
    countBy(await muster.tasks(), ({ status }) => (status === "dismissed" ? "gone" : "open"));
  await muster.run([minutes(range(350), { at: "2027-01-04T07:00:00Z" })]);
  expect(await mostTasksInOneTransaction(muster)).toBe(CANDIDATES_IN_A_PART);

  await muster.run([minutes(range(20, 360).reverse(), { at: "2027-01-04T08:00:00Z" })]);
  expect(await statuses()).toEqual({ open: 340, gone: 20 });
  await muster.run([minutes([25], { at: "2027-01-04T08:30:00Z" })]);
  expect(await statuses()).toEqual({ open: 1, gone: 359 });
  expect(await mostTasksInOneTransaction(muster)).toBe(CANDIDATES_IN_A_PART);
});

test("candidates that an older Muster left in one row are fused in slices", async () => {
  const muster = await startMuster({ worker: false });
  const { runtime } = muster;
  await muster.api("run_start", { signals: [minutes(range(250))] });
  for (const [agent, work] of Object.entries({ ingest: ingestStage, extract: extractStage })) {
    await work(await attemptAt(muster, agent), { runtime });
  }
  await poolOf(runtime)`
    with parts as (delete from extractions returning *)
    insert into extractions (run_id, signal_id, revision, candidates)
    select 1, 1, 1, json_agg(candidate) from parts, json_array_elements(candidates) candidate`;
  await poolOf(runtime).file(join(shipped.migrations, "0010_split_extractions.sql"));
  muster.addWorker();
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(250);
  expect(await mostTasksInOneTransaction(muster)).toBe(CANDIDATES_IN_A_PART);
});

test("a long text that is gathered with an alert is triaged in a run of its own", async () => {
  const muster = await startMuster({ worker: false });
  const { runtime } = muster;
  const talk = minutes([1]);
  const long = { ...talk, body: `${talk.body}\n\nNotes:\n\n`.padEnd(LONG_INPUT, "The weather was fine.\n\n") };
  const signals = [long, issue(1, { kind: "alert", body: "" })].map((it) => ({ ...it, at: NOW, state: "open" }));
  await deliver(systemContext(runtime, "sweep"), signals.map(deliveryOfSignal), { shared: true });
  muster.addWorker();
  await muster.settled();
  const { items } = await muster.api("run_list", {});
  expect(items.map(({ counts }) => counts.created)).toEqual([1, 1]);
});

function copies(count: number, fields: (number: number) => object) {
  const at = (number: number) => new Date(Date.parse(NOW) - (count - number) * 1000).toISOString();
  return range(count).map((number) => ({ source: "flood", id: `copy-${number}`, at: at(number), ...fields(number) }));
}

test.each([
  ["chat by one person", () => ({ kind: "message", body: OUTAGE, author: "ravi" })],
  ["chat by many", (number) => ({ kind: "message", body: OUTAGE, author: `customer${number}` })],
  ["a thread", () => ({ kind: "message", body: OUTAGE, author: "ravi", thread: "copy-0" })],
  ["private mail", () => ({ kind: "email", title: "Outage", body: OUTAGE, author: "ravi@shop.test", private: true })],
  ["an alert group", () => ({ kind: "alert", title: OUTAGE, group: "checkout" })],
])("all copies in %s stay in one task, of which Fuse reads only a few", async (_, fields) => {
  const muster = await startMuster();
  const { sql: pool } = muster;
  const signals = copies(300, fields);
  for (const some of [signals.slice(150), signals.slice(0, 150)]) await muster.run(some);

  expect(await pool`select task_id, count(*) from candidates group by 1`).toEqual([{ task_id: 1, count: 300 }]);
  expect(await pool`select opened_at, heard_at from tasks`).toEqual([
    { opened_at: signals[0].at, heard_at: signals[299].at },
  ]);
  const [{ data }] = await pool`select data from candidates where data ->> 'source_id' = 'copy-70'`;
  const { tasks } = await loadBoard(systemContext(muster.runtime, "run"), [data], false);
  // The second run judges some of the first run's messages again, and they are still found by their keys.
  expect(tasks[0].candidates.length).toBeLessThan(2 * REPEATS_KEPT + 10);
});

test("a reply to any copy finds their task", async () => {
  const muster = await startMuster();
  await muster.run(copies(200, () => ({ kind: "message", body: OUTAGE, author: "ravi" })));
  await muster.run([{ source: "flood", id: "reply", kind: "message", body: "Same here", thread: "copy-120" }]);
  expect((await muster.api("signal_why", { id: "reply" })).items).toMatchObject([{ outcomes: [{ task_id: "MU-1" }] }]);
});

test("a task of many like alerts stays under way until the last of them has resolved", async () => {
  const muster = await startMuster();
  const alerts = copies(200, () => ({ kind: "alert", title: OUTAGE, group: "checkout" }));
  const resolved = alerts.map((alert) => ({ ...alert, created: alert.at, at: NOW, state: "done" }));
  await muster.run(alerts);
  await muster.api("task_edit", { id: "MU-1", status: "in_progress" });
  await muster.run(resolved.toSpliced(120, 1));
  expect(await muster.tasks()).toMatchObject([{ status: "in_progress" }]);
  await muster.run([resolved[120]]);
  expect(await muster.tasks()).toMatchObject([{ status: "done" }]);
});
