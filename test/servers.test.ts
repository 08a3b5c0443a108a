import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pidOf } from "@muster/cli/stack/daemons";
import { stackPath } from "@muster/cli/stack/layout";
import { readRecord, writeRecord } from "@muster/cli/stack/records";
import { startServers, stopServers } from "@muster/cli/stack/servers";
import { connectRedis } from "@muster/core/redis";
import { connectPostgres } from "@muster/store/connect";
import { expect, inject, onTestFinished, test } from "vitest";

function newHome(name = "home") {
  const parent = mkdtempSync(join(tmpdir(), "muster-"));
  const home = join(parent, name);
  onTestFinished(async () => {
    await stopServers(home);
    rmSync(parent, { recursive: true });
  });
  return home;
}

async function query(url, text) {
  const sql = connectPostgres(url);
  return await sql.unsafe(text).finally(() => sql.end());
}

async function redisSetting(url, name) {
  const redis = connectRedis(url);
  const [, value] = await redis.config("GET", name).finally(() => redis.disconnect());
  return value;
}

test("the servers that tests share answer, and a URL's path names the database", async () => {
  const url = new URL(inject("databaseUrl"));
  url.pathname = "/postgres";
  expect(await query(url.href, "select current_database() as name")).toEqual([{ name: "postgres" }]);
  expect(await redisSetting(inject("redisUrl"), "maxmemory-policy")).toBe("noeviction");
});

test("two starts at once give one durable, private pair of servers with no TCP port", async () => {
  const home = newHome("my home");
  const [urls, twin] = await Promise.all([startServers(home), startServers(home)]);
  expect(twin).toEqual(urls);
  expect(
    await query(
      urls.databaseUrl,
      "select current_setting('fsync') as fsync, current_setting('listen_addresses') as tcp, lower('ÉΩ') as lowered",
    ),
  ).toEqual([{ fsync: "on", tcp: "", lowered: "éω" }]);
  expect(await redisSetting(urls.redisUrl, "port")).toBe("0");
  expect(statSync(stackPath(home)).mode & 0o777).toBe(0o700);
  expect(statSync(join(home, "..")).mode & 0o777).toBe(0o700);
  expect(await stopServers(home)).toEqual(["redis", "postgres"]);
  expect(await stopServers(home)).toEqual([]);
});

test("servers start in a home whose path no socket could have", async () => {
  const urls = await startServers(newHome(`Zoë's "data", 100%: $a?b ${"long".repeat(30)}`));
  expect(await query(urls.databaseUrl, "select 1 as one")).toEqual([{ one: 1 }]);
  expect(await redisSetting(urls.redisUrl, "save")).toBe("");
});

test("after kill -9 the data is back, and a process that inherited an old id is left alone", async () => {
  const home = newHome();
  const { databaseUrl, redisUrl } = await startServers(home);
  await query(databaseUrl, "create table kept as select 7 as number");
  const stranger = spawn("cat");
  onTestFinished(() => void stranger.kill());
  for (const name of ["postgres", "redis"] as const) {
    process.kill(pidOf(home, name), "SIGKILL");
    await expect.poll(() => pidOf(home, name), { timeout: 10_000 }).toBeUndefined();
    writeRecord(home, `pids/${name}`, { ...readRecord(home, `pids/${name}`), pid: stranger.pid });
  }
  const lock = stackPath(home, "postgres", "postmaster.pid");
  writeFileSync(lock, readFileSync(lock, "utf8").replace(/^\d+/, String(stranger.pid)));

  expect(await stopServers(home)).toEqual([]);
  await startServers(home);
  expect(await query(databaseUrl, "select number from kept")).toEqual([{ number: 7 }]);
  expect(await redisSetting(redisUrl, "port")).toBe("0");
  expect(stranger.signalCode).toBeNull();
});

test("a plain copy of a stopped home opens with its data", async () => {
  const [home, copy] = [newHome(), newHome()];
  await query((await startServers(home)).databaseUrl, "create table kept as select 7 as number");
  await stopServers(home);
  execFileSync("cp", ["-R", home, copy]);
  expect(await query((await startServers(copy)).databaseUrl, "select number from kept")).toEqual([{ number: 7 }]);
});

test("data of a Postgres version that is not installed is refused with the version to install", async () => {
  const home = newHome();
  mkdirSync(stackPath(home, "postgres"), { recursive: true });
  writeFileSync(stackPath(home, "postgres", "PG_VERSION"), "99\n");
  await expect(startServers(home)).rejects.toThrow(/written by Postgres 99.*postgresql-99/);
});

test("no private server is started in place of an external one", async () => {
  const home = newHome();
  const { databaseUrl } = await startServers(home, { databaseUrl: inject("databaseUrl") });
  expect(databaseUrl).toBe(inject("databaseUrl"));
  expect(await stopServers(home)).toEqual(["redis"]);
});
