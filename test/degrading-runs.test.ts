import { resumeLostRuns, upkeep } from "@muster/core/runs/upkeep";
import { transact } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { auditTasks, rankTasks } from "@muster/core/tasks/judge";
import { SimilarTasks } from "@muster/core/tasks/similar";
import { updateTasks } from "@muster/core/tasks/update";
import { agentNames } from "@muster/schema";
import { LOCKS } from "@muster/store/queries/locks";
import { storeOn } from "@muster/store/store";
import { Attempt } from "@muster/worker/consumer";
import { runStage } from "@muster/worker/stages/index";
import { range } from "es-toolkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { openRun } from "./support/runs.ts";
import { connectionOf, poolOf } from "./support/sql.ts";

function someoneWaitsForALock({ runtime }: Muster) {
  return eventually(async () => {
    const waiting = await poolOf(runtime)`
      select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
    expect(waiting).toHaveLength(1);
  });
}

test("a run that is retried while its old jobs are still queued loses no signal", async () => {
  const muster = await startMuster({ worker: false });
  const { ingest, extract } = muster.runtime.dispatcher.queues;
  const { id } = await muster.api("run_start", { signals: [issue(1)] });
  await eventually(async () => expect(await ingest.getWaitingCount()).toBe(1));
  await muster.api("run_cancel", { id });

  await extract.pause();
  muster.addWorker();
  await eventually(async () => expect(await ingest.getJobCountByTypes("completed", "failed")).toBe(1));
  await ingest.pause();
  await muster.api("run_retry", { id });
  await extract.resume();
  await eventually(async () => expect(await extract.getJobCountByTypes("completed", "failed")).toBe(1));
  await ingest.resume();

  await muster.settled();
  expect(await muster.tasks()).toHaveLength(1);
});

test("a run does not fail however often Redis loses its jobs", async () => {
  const muster = await startMuster({ worker: false });
  const { sql: pool } = muster;
  const { dispatcher, queuePrefix } = muster.runtime;
  await muster.api("run_start", { signals: [issue(1)] });
  for (const _ of range(12)) {
    await eventually(async () => expect(await dispatcher.queues.ingest.getWaitingCount()).toBe(1));
    await dispatcher.redis.del(await dispatcher.redis.keys(`${queuePrefix}:*`));
    await pool`update runs set enqueued_at = enqueued_at - interval '1 minute'`;
    await resumeLostRuns(systemContext(muster.runtime, "sweep"));
    expect(await pool`select status from runs`).toEqual([{ status: "queued" }]);
    dispatcher.nudge();
  }
  muster.addWorker();
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(1);
});

test.each([
  ["a full disk", "disk_full", 4],
  ["deadlocks", "deadlock_detected", 20],
])("a stage keeps its attempts through %s", async (_, condition, times) => {
  const muster = await startMuster();
  await muster.sql.unsafe(`
    create sequence tries;
    create function refuse() returns trigger language plpgsql as
      'begin if nextval(''tries'') <= ${times} then raise ${condition}; end if; return new; end';
    create trigger refuse before insert on tasks for each row execute function refuse()`);
  expect(await muster.run([issue(1)])).toMatchObject({ counts: { created: 1, rejected: 0 } });
});

test("a stage that keeps losing its connection uses attempts, is warned of, and fails", async () => {
  const muster = await startMuster();
  const { api, runtime } = muster;
  await poolOf(runtime).unsafe(`
    create function refuse() returns trigger language plpgsql as 'begin raise idle_in_transaction_session_timeout; end';
    create trigger refuse before insert on tasks for each row execute function refuse()`);
  const { id } = await api("run_start", { signals: [issue(1)] });
  await eventually(async () =>
    expect((await api("warning_list", {})).items).toContainEqual(expect.stringContaining(`${id} keeps starting again`)),
  );
  const failed = await api("run_show", { id, wait: 100 });
  expect(failed).toMatchObject({
    status: "failed",
    failed_agent: "fuse",
    error: expect.stringContaining("interrupted"),
  });
  expect(failed.stages[2]).toMatchObject({ attempts: 3 });

  await poolOf(runtime)`drop trigger refuse on tasks`;
  await api("run_retry", { id });
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(1);
});

test("a twin that wakes after its run has ended writes nothing", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("run_start", { signals: [issue(1)], full: true });
  const stage = { run: 1, agent: "fuse", chunk: 0 } as const;
  const twin = new Attempt(
    { runtime: muster.runtime, importing: (work) => work() },
    await openRun(muster, stage),
    stage,
  );
  muster.addWorker();
  await muster.settled();

  await twin.commit(async (context) => updateTasks(context, [{ id: 1 }]).then(() => ({})));
  expect(await muster.sql`select from stale`).toHaveLength(0);
});

test("a stage that runs at once with its twin does its work once", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("run_start", { signals: range(20).map((number) => issue(number)) });
  const { runtime } = muster;
  const scope = { runtime, similar: new SimilarTasks(runtime) };
  await scope.similar.warmUp(new AbortController().signal);
  const errors = vi.spyOn(runtime.log, "error");
  for (const agent of agentNames) {
    const stage = { run: 1, agent, chunk: 0 };
    const run = await openRun(muster, stage);
    await Promise.all(range(2).map(() => runStage(new Attempt(scope, run, stage), scope)));
  }

  expect(await muster.api("run_show", { id: "R-1" })).toMatchObject({
    status: "completed",
    counts: {
      signals: 20,
      duplicates: 0,
      candidates: 20,
      created: 20,
      rejected: 0,
      audited: 20,
      scored: 20,
      planned: 1,
    },
  });
  expect(errors).not.toHaveBeenCalled();
});

test("a cancel waits for the stage that is being committed, which does not bring the run back", async () => {
  const muster = await startMuster({ worker: false });
  const { runtime } = muster;
  const { id } = await muster.api("run_start", { signals: [issue(1)] });
  const stage = { run: 1, agent: "ingest", chunk: 0 };
  let cancelling: Promise<unknown>;
  await new Attempt({ runtime }, await openRun(muster, stage), stage).finish(async (context) => {
    const sql = connectionOf(context);
    await sql`select`;
    cancelling = muster.api("run_cancel", { id });
    await someoneWaitsForALock(muster);
    return {};
  });
  await cancelling;
  expect(await muster.api("run_show", { id })).toMatchObject({ status: "cancelled" });
});

test("the journal is read without its lock while nothing waits for a number", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("task_add", { title: "Export is wrong" });
  const { items } = await muster.api("event_list", {});
  await muster.sql.begin(async (sql) => {
    await sql`select pg_advisory_xact_lock(${LOCKS.journal}, hashtext(''))`;
    expect((await muster.api("event_list", {})).items).toEqual(items);
  });
});

test("a slow Rank does not save a score from an audit that has since been replaced", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("task_add", { title: "Export is wrong" });
  await muster.api("task_edit", {
    id: "MU-1",
    description: "Steps to reproduce: export a week. Expected 7 rows, got 6 in v2.3.",
    assignee: "mina",
  });
  const context = systemContext(muster.runtime, "run");
  const judged = () => muster.sql`select factors from scores`;
  const before = await judged();

  const { slow } = await transact(context, async (quick) => {
    await auditTasks(quick, [1]);
    const rival = transact(context, (inTransaction) => rankTasks(inTransaction, [1]));
    await someoneWaitsForALock(muster);
    await rankTasks(quick, [1]);
    return { slow: rival };
  });
  await slow;
  const after = await judged();
  await transact(context, (inTransaction) => rankTasks(inTransaction, [1]));
  expect(await judged()).toEqual(after);
  expect(after).not.toEqual(before);
});

test("a run does not wait for a new worker to read a large store, and its tasks' similar ones follow", async () => {
  const muster = await startMuster({ worker: false });
  const { sql: pool } = muster;
  await muster.api("task_add", { title: issue(1).title });
  const reading = Promise.withResolvers<void>();
  const slow = vi.spyOn(SimilarTasks.prototype, "catchUp").mockImplementation(() => reading.promise);
  onTestFinished(() => slow.mockRestore());
  muster.addWorker();
  await muster.run([issue(2)]).finally(() => {
    slow.mockRestore();
    reading.resolve();
  });
  await eventually(async () =>
    expect(await pool`select items from similars where task_id = 2`).toMatchObject([{ items: [{ id: 1 }] }]),
  );
});

test("a process that froze in the middle of a statement loses its locks", async () => {
  const muster = await startMuster({ worker: false });
  const frozen = await muster.sql.reserve();
  await frozen`begin`;
  await storeOn({ connection: frozen, viewer: null }, "system").locks.fusion();
  const unfinished = await frozen`copy mutes from stdin`.writable();
  unfinished.on("error", () => {});

  const capture = muster.api("task_capture", { text: "Checkout is down", severity: 4 });
  await someoneWaitsForALock(muster);
  await eventually(async () => {
    await upkeep.endFrozenBlockers(systemContext(muster.runtime, "sweep"));
    expect(await muster.tasks()).toHaveLength(1);
  });
  expect(await capture).toMatchObject({ task_id: "MU-1" });
});
