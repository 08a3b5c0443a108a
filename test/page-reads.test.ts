import { MINUTE } from "@muster/schema";
import { sumBy } from "es-toolkit";
import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";

test("a passage is the quote within its source, cut to size, and only for those who may see it", async () => {
  const muster = await startMuster();
  const ask = "Could someone renew the parking permits?";
  const body = `${"The weather was fine 🌱. ".repeat(100)}${ask} Lunch is at noon.`;
  const mail = { source: "mail", id: "1", kind: "email", title: "Vans", body, author: "priya", private: true };
  await muster.run([mail]);
  await muster.run([issue(1, { body: "Seen twice." })]);

  const [passage] = (await muster.api("task_passages", { id: "MU-1" })).items;
  expect(passage).toMatchObject({ title: "Vans", author: "priya", quote: ask, after: " Lunch is at noon." });
  expect(passage.before).toMatch(/^….{600}$/u);
  expect(body).toContain(passage.before.slice(1) + ask);

  const ravi = await muster.join("ravi");
  await expect(ravi("task_passages", { id: "MU-1" })).rejects.toMatchObject({ code: "not_found" });
  expect((await ravi("task_passages", { id: "MU-2" })).items).toMatchObject([
    { title: "", before: "", quote: issue(1).title, after: "\n\nSeen twice." },
  ]);
});

test("the series of runs counts a run as waiting until it ends, and its signals when it does", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("run_start", { signals: [issue(1), issue(2)] });
  await muster.api("run_start", { signals: [issue(3)] });
  muster.advance(10 * MINUTE);
  muster.addWorker();
  await muster.settled();
  muster.advance(10 * MINUTE);

  const { items } = await muster.api("run_series", {});
  expect(items).toHaveLength(60);
  expect([items.at(0), items.at(-15), items.at(-1)]).toMatchObject([{ depth: 0 }, { depth: 2 }, { depth: 0 }]);
  expect(sumBy(items, ({ signals }) => signals)).toBe(3);
  expect(Math.max(...items.map(({ p95_ms }) => p95_ms ?? 0))).toBeGreaterThanOrEqual(10 * MINUTE);
});

test("a snoozed task leaves the inbox until it wakes", async () => {
  const muster = await startMuster();
  const { id } = await muster.api("task_add", { title: "Renew the parking permits", status: "triage" });
  await muster.api("task_snooze", { id, until: "30m" });
  expect((await muster.api("inbox", {})).items).toEqual([]);
  muster.advance(31 * MINUTE);
  expect((await muster.api("inbox", {})).items).toMatchObject([{ id }]);
});
