import { MINUTE } from "@muster/schema";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { eventually, issue, startMuster } from "./support/muster.ts";

async function startImport({ api }, runs: number) {
  for (const run of range(runs)) await api("run_start", { signals: range(50).map((at) => issue(run * 50 + at)) });
}

test("most of an import waits outside the queues, where a capture passes it, and all of it is triaged", async () => {
  const muster = await startMuster({ worker: false });
  await startImport(muster, 7);
  await muster.api("task_capture", { text: "Renew the domain" });
  await eventually(async () => {
    const withTrees = await muster.sql`select id from runs where enqueued_at is not null order by id`;
    expect(withTrees.map(({ id }) => id)).toEqual([1, 2, 3, 4, 8]);
  });
  muster.addWorker();
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(7 * 50 + 1);
});

test("an import that waits its turn is called stalled only once none of it has finished for a minute", async () => {
  const muster = await startMuster({ worker: false });
  const { warnings } = muster;
  await startImport(muster, 2);
  muster.advance(2 * MINUTE);
  expect(await warnings()).toEqual([expect.stringMatching(/waited over a minute/)]);
  await muster.sql`update runs set status = 'completed', finished_at = ${muster.runtime.now()} where id = 1`;
  expect(await warnings()).toEqual([]);
});
