import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, statfsSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readLocalAccess } from "@muster/cli/stack/access";
import { birthOf } from "@muster/cli/stack/birth";
import { pidOf } from "@muster/cli/stack/daemons";
import { down } from "@muster/cli/stack/down";
import { startServers } from "@muster/cli/stack/servers";
import { status } from "@muster/cli/stack/status";
import { up } from "@muster/cli/stack/up";
import { upkeep } from "@muster/core/runs/upkeep";
import { systemContext } from "@muster/core/runtime/system";
import { readSettings } from "@muster/core/settings";
import { DAY } from "@muster/schema";
import { createClient } from "@muster/schema/client";
import { attempt, range } from "es-toolkit";
import { expect, inject, onTestFinished, type TestContext, test } from "vitest";
import { eventually, issue, startMuster } from "./support/muster.ts";
import { cliEntry } from "./support/processes.ts";

function smallDisk(skip: TestContext["skip"]) {
  const disk = mkdtempSync(join(tmpdir(), "muster-disk-"));
  onTestFinished(() => rmSync(disk, { recursive: true }));
  skip(spawnSync("mount", ["-t", "tmpfs", "-o", "size=96m", "tmpfs", disk]).status !== 0, "It needs to mount a tmpfs.");
  onTestFinished(async () => {
    await down(disk).finally(() => spawnSync("umount", ["--lazy", disk]));
  });
  return disk;
}

function fill(disk: string, bytesLeft = 0) {
  const { bavail, bsize } = statfsSync(disk);
  writeFileSync(join(disk, "ballast"), Buffer.alloc(bavail * bsize - bytesLeft));
}

test("a local stack outlives a full disk, says that triage waits, and comes back by itself with all that it took", async ({
  skip,
}) => {
  const home = smallDisk(skip);
  const settings = readSettings({ MUSTER_HOME: home, MUSTER_PORT: "0" });
  const { url, processes } = await up(settings, cliEntry);
  const api = createClient(readLocalAccess(home));
  const acknowledged: string[] = [];
  const send = (number: number) =>
    api("run_start", { signals: [issue(number, { body: randomBytes(3000).toString("base64") })] }).then(
      () => void acknowledged.push(issue(number).id),
      ({ code }) => expect(code).toBe("unavailable"),
    );
  await send(0);
  // A log can grow to the end of its last block, however full the disk is.
  for (const { log } of processes) truncateSync(log);
  // The ballast can lose a race with Postgres for the last block, and then the disk is just as full.
  attempt(() => fill(home));
  for (const number of range(1, 40)) await send(number);
  expect(acknowledged.length).toBeLessThan(40);
  expect((await status(home)).processes).toEqual(processes);

  process.kill(pidOf(home, "worker"), "SIGKILL");
  await eventually(async () =>
    expect(await (await fetch(`${url}/readyz`)).json()).not.toMatchObject({ status: "ready" }),
  );
  await expect(up(settings, cliEntry)).rejects.toThrow("Make room");
  const postgres = pidOf(home, "postgres");
  process.kill(postgres, "SIGQUIT");
  await eventually(() => expect(birthOf(postgres)).toBeUndefined());

  rmSync(join(home, "ballast"));
  await eventually(async () => {
    const { items } = await api("task_list", { all: true });
    expect(items.map(({ signals }) => signals[0].id).sort()).toEqual(acknowledged.sort());
    expect(await status(home)).toMatchObject({ state: "running" });
  });
});

test("with Postgres's disk full, writes get 503, and all that was acknowledged is triaged once there is room", async ({
  skip,
}) => {
  const disk = smallDisk(skip);
  const { databaseUrl } = await startServers(disk, { redisUrl: inject("redisUrl") });
  const muster = await startMuster({ env: { MUSTER_DATABASE_URL: databaseUrl } });
  fill(disk, 2 ** 20);

  const outcomes: string[] = [];
  while (outcomes.filter((outcome) => outcome !== "stored").length < 10) {
    const signals = [issue(outcomes.length, { body: randomBytes(30_000).toString("base64") })];
    outcomes.push(
      await muster.api("run_start", { signals }).then(
        () => "stored",
        ({ code }) => code,
      ),
    );
  }
  expect(new Set(outcomes)).toEqual(new Set(["stored", "unavailable"]));

  rmSync(join(disk, "ballast"));
  // Postgres stops if it is its log that finds no room.
  await eventually(() => startServers(disk, { redisUrl: inject("redisUrl") }));
  await muster.settled();
  const acknowledged = outcomes.flatMap((outcome, number) => (outcome === "stored" ? issue(number).id : []));
  expect((await muster.tasks()).map(({ signals }) => signals[0].id).sort()).toEqual(acknowledged.sort());
  expect(await muster.warnings()).toEqual([]);
});

test("Redis stops growing after 200 runs", async () => {
  const muster = await startMuster();
  const { dispatcher, queuePrefix } = muster.runtime;
  const keysAfter = async (runs: number) => {
    await Promise.all(range(runs).map(() => muster.api("run_start", { signals: [] })));
    await muster.settled();
    await eventually(async () => expect(await dispatcher.queues.plan.getActiveCount()).toBe(0));
    return (await dispatcher.redis.keys(`${queuePrefix}:*`)).length;
  };
  const keys = await keysAfter(200);
  // Each run makes more than ten keys, and each queue has a few that come and go.
  expect(await keysAfter(20)).toBeLessThan(keys + 30);
});

test("the tables of runs, idempotency keys, cached replies and model calls are kept to their limits", async () => {
  const muster = await startMuster({ worker: false });
  const { sql: pool } = muster;
  const { now } = muster.runtime;
  await muster.api("task_capture", { text: "Order more paper" }, { idempotencyKey: "once" });
  await pool`
    with made as (
      insert into runs (mode, status, chunks, bulk, created_at)
      select 'gathered', 'completed', 1, false, ${now()} from generate_series(1, 10500) returning id),
    marked as (insert into stages select id, 'plan', 0, true, 1, 1 from made)
    insert into tallies select id, 'plan', '{}', '[]' from made`;
  await pool`insert into model_replies (key, reply, cut_off) select number, '{}', false from generate_series(1, 10500) number`;
  await pool`
    insert into model_calls (at, agent, prompt, prompt_version, model, outcome, attempts, tokens, ms)
    values (${now()}, 'rank', 'rank', 1, 'any', 'answered', 1, 1, 1)`;

  muster.advance(31 * DAY);
  for (const prune of [upkeep.pruneHistory, upkeep.pruneIdempotencyKeys, upkeep.pruneModelLogs])
    await prune(systemContext(muster.runtime, "sweep"));
  await systemContext(muster.runtime, "sweep").store.models.cacheReply("one more", {}, false);
  const limits = { stages: 10_000, tallies: 10_000, model_replies: 10_000, idempotency_keys: 0, model_calls: 0 };
  for (const [table, limit] of Object.entries(limits)) {
    expect((await pool`select from ${pool(table)}`).length, table).toBeLessThanOrEqual(limit);
  }
  expect((await pool`select from runs where status = 'completed'`).length).toBeLessThanOrEqual(10_000);
});
