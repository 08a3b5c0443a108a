import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { cli, scratchFolder } from "./support/processes.ts";
import { holdInsert, minutes } from "./support/runs.ts";

const issues = (count: number) => range(count).map((number) => issue(1000 + number));

/** Cancels a run while Fuse is in its second slice of 100. */
async function cancelInFuse(muster: Muster, signals: object[], meanwhile = async () => {}) {
  const { waiting, release } = await holdInsert(muster, "tasks", "new.id = 150");
  const { id } = await muster.api("run_start", { signals });
  await waiting();
  await meanwhile();
  const [{ count }] =
    await muster.sql`select count(*) from pg_locks where not granted and database = (select oid from pg_database where datname = current_database())`;
  const cancelling = muster.api("run_cancel", { id });
  await waiting(count + 1);
  await release();
  const run = await cancelling;
  await muster.settled();
  return run;
}

test("a run that is cancelled stops after its slice, says what it kept, and those tasks are ranked", async () => {
  const muster = await startMuster();
  const run = await cancelInFuse(muster, issues(400));
  expect(run).toMatchObject({ status: "cancelled", counts: { created: 200 }, left: { signals: 200, deliveries: 0 } });
  expect(await muster.api("run_show", { id: run.id })).toMatchObject({ status: "cancelled", counts: { created: 200 } });
  expect((await muster.tasks()).map(({ score }) => score > 0)).toEqual(Array(200).fill(true));

  await muster.api("run_retry", { id: run.id });
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(400);
});

test.each([
  ["many signals", issues(400)],
  ["one long signal", [minutes(range(400))]],
])("what a cancelled run left of %s becomes tasks when it is sent again", async (_, signals) => {
  const muster = await startMuster();
  const { id, counts } = await cancelInFuse(muster, signals);
  expect(counts.created).toBeLessThan(400);
  expect(await muster.run(signals)).toMatchObject({ counts: { created: 400 - counts.created } });

  await muster.api("run_retry", { id });
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(400);
  expect(await muster.sql`select from extractions`).toHaveLength(0);
});

test("a cancel loses neither a new version that was stored nor what another run found already known", async () => {
  const muster = await startMuster();
  await muster.run([issue(9001)]);
  const closing = issue(9001, { state: "done", at: "2027-01-04T08:30:00Z" });
  await cancelInFuse(muster, [...issues(400), issue(9002), closing], async () => {
    expect(await muster.run([issue(9002)])).toMatchObject({ counts: { duplicates: 1 } });
  });
  const tasks = await muster.tasks();
  expect(tasks).toHaveLength(202);
  expect(tasks).toContainEqual(expect.objectContaining({ title: closing.title, status: "done" }));
  expect(tasks).toContainEqual(expect.objectContaining({ title: issue(9002).title }));
});

test("cancelling any run of an import stops the command, which says what was kept", async () => {
  const muster = await startMuster({ worker: false });
  const { api } = muster;
  const folder = scratchFolder();
  const [file, env] = [join(folder, "issues.jsonl"), { ...muster.env, MUSTER_HOME: folder }];
  writeFileSync(
    file,
    issues(5 * SIGNALS_IN_A_RUN)
      .map((signal) => JSON.stringify(signal))
      .join("\n"),
  );
  const importing = cli(["run", file], env);
  await eventually(() => api("run_show", { id: "R-3" }));
  expect((await cli(["runs", "cancel", "R-2"], env)).stdout).toContain("Left: 4 parts of its input unread.");

  expect(await importing).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Kept: no new task. Left: 12 parts"),
  });
  expect((await api("run_list", {})).items.map(({ status }) => status)).toEqual(Array(3).fill("cancelled"));
});
