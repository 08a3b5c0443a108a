import { connectRedis } from "@muster/core/redis";
import { failAttempt, startRun } from "@muster/core/runs/progress";
import { transact } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { markStale } from "@muster/core/tasks/update";
import { range } from "es-toolkit";
import { expect, inject, test } from "vitest";
import { issue, type Muster, startMuster } from "./support/muster.ts";
import { spawnMuster } from "./support/processes.ts";
import { holdInsert } from "./support/runs.ts";

const SIGNALS = 1000;

/** Starts a run whose Fuse stage commits some of its slices and then waits, until `release` is called. */
async function startRunAndHoldInFuse(muster: Muster) {
  const { waiting, release } = await holdInsert(muster, "tasks", `new.id = ${SIGNALS / 2}`);
  const { id } = await muster.api("run_start", { signals: range(SIGNALS).map((number) => issue(number)) });
  await waiting();
  expect((await muster.tasks()).length).toBeGreaterThan(0);
  return { id, release };
}

async function expectNothingLostOrDoubled(muster: Muster, id: string) {
  const run = await muster.api("run_show", { id, wait: 100 });
  expect(run).toMatchObject({
    status: "completed",
    counts: { signals: SIGNALS, created: SIGNALS, merged: 0, rejected: 0 },
  });
  const tasks = await muster.tasks();
  expect(new Set(tasks.flatMap(({ signals }) => signals.map((signal) => signal.id))).size).toBe(SIGNALS);
  expect(tasks.filter(({ score, reasons }) => score > 0 && reasons.length)).toHaveLength(SIGNALS);
  const [{ count, last }] =
    await muster.sql`select count(*), max(task_id) as last from events where type = 'task.created'`;
  expect([count, last]).toEqual([SIGNALS, SIGNALS]);
}

test("a run completes after its worker is killed in mid-run", async () => {
  const muster = await startMuster({ worker: false });
  const worker = spawnMuster(["worker"], muster.env);
  const { id, release } = await startRunAndHoldInFuse(muster);
  worker.child.kill("SIGKILL");
  await worker.ended;
  await release();
  muster.addWorker();
  await expectNothingLostOrDoubled(muster, id);
});

test("a run completes after Redis is emptied in mid-run", async () => {
  // A numbered database of its own, so that other tests keep their queues.
  const redisUrl = new URL(inject("redisUrl"));
  redisUrl.searchParams.set("db", "1");
  const muster = await startMuster({ env: { MUSTER_REDIS_URL: redisUrl.href } });
  const { id, release } = await startRunAndHoldInFuse(muster);
  const redis = connectRedis(muster.env.MUSTER_REDIS_URL);
  expect(await redis.dbsize()).toBeGreaterThan(0);
  await redis.flushdb().finally(() => redis.disconnect());
  await release();
  await expectNothingLostOrDoubled(muster, id);
});

test("a failed run names its agent and cause, and a retry goes on from there", async () => {
  const muster = await startMuster();
  await muster.sql`alter table scores add constraint out_of_order check (false)`;
  const { id } = await muster.api("run_start", { signals: [issue(1)] });
  const failed = await muster.api("run_show", { id, wait: 60 });
  expect(failed).toMatchObject({
    status: "failed",
    failed_agent: "rank",
    error: expect.stringContaining("out_of_order"),
  });
  expect(failed.stages.map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1, 3, 0]);
  expect(await muster.warnings()).toEqual([expect.stringContaining(`retry ${id}`)]);

  await muster.sql`alter table scores drop constraint out_of_order`;
  await muster.api("run_retry", { id });
  const retried = await muster.api("run_show", { id, wait: 60 });
  expect(retried).toMatchObject({ status: "completed", failed_agent: null, counts: { created: 1, scored: 1 } });
  expect(retried.stages.map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1, 4, 1]);
});

test("edits that a failed run had collected go to one other run, and its own tasks wait for its retry", async () => {
  const muster = await startMuster({ worker: false });
  // So that it starts no run by itself.
  await muster.runtime.dispatcher.close();
  const context = systemContext(muster.runtime, "run");
  const fail = (run: number) => failAttempt(context, { run, agent: "rank", chunk: 0 }, "It broke.");
  const nextRun = () => transact(context, (inTransaction) => startRun(inTransaction, {}));
  await markStale(context, [1]);
  const first = await nextRun();
  await markStale({ ...context, run: { id: first, imported: true } }, [2]);
  await fail(first);
  const second = await nextRun();
  await fail(second);
  const runs = [first, second, await nextRun()];
  expect(await Promise.all(runs.map((run) => context.store.runs.staleTasks(run)))).toEqual([[2], [1], []]);
});

test("an import does not take along the edits that wait, which would then wait as long as it", async () => {
  const muster = await startMuster({ worker: false });
  await muster.runtime.dispatcher.close();
  const context = systemContext(muster.runtime, "run");
  await markStale(context, [1]);
  await muster.api("run_start", { signals: range(50).map((id) => issue(id)) });
  await muster.api("run_start", { signals: [issue(50)] });
  expect(await Promise.all([1, 2].map((run) => context.store.runs.staleTasks(run)))).toEqual([[], [1]]);
});

test("a cancelled run makes no task until it is retried", async () => {
  const muster = await startMuster({ worker: false });
  const { id } = await muster.api("run_start", { signals: [issue(1)] });
  await muster.api("run_cancel", { id });
  muster.addWorker();
  await muster.run([issue(2)]);
  expect(await muster.tasks()).toHaveLength(1);
  await muster.api("run_retry", { id });
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(2);
});

test("a worker logs the run's id and no secret, and drains on SIGTERM", async () => {
  const muster = await startMuster({ worker: false });
  const worker = spawnMuster(["worker"], { ...muster.env, MUSTER_LOG_LEVEL: "debug" });
  const { id } = await muster.run([issue(1)]);
  worker.child.kill("SIGTERM");
  const { code, stderr } = await worker.ended;
  expect(code).toBe(0);
  expect(
    stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toContainEqual(expect.objectContaining({ run_id: id, agent: "fuse" }));
  expect(stderr).not.toContain(muster.token);
});
