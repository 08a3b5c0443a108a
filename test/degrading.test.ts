import { setTimeout as sleep } from "node:timers/promises";
import { initStore } from "@muster/core/members/init";
import { connectPostgres } from "@muster/store/connect";
import { migrationsBehind } from "@muster/store/migrate";
import { range } from "es-toolkit";
import { expect, inject, onTestFinished, test } from "vitest";
import { cloneTemplate, createDatabase } from "./support/databases.ts";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { sparePort } from "./support/ports.ts";
import { cli, spawnMuster } from "./support/processes.ts";
import { startProxyTo } from "./support/proxy.ts";
import { poolOf } from "./support/sql.ts";

/** Under the driver's 20 seconds in its queue, which is how long a request would otherwise hang at the least. */
const QUICK = 15_000;

async function proxyTo(url: string) {
  const proxy = await startProxyTo(url);
  onTestFinished(() => proxy.stop());
  return proxy;
}

/** Both servers are behind proxies, so that they can be taken away from this test alone. */
async function startBehindProxies({ worker = true, redisIsUp = true } = {}) {
  const postgres = await proxyTo(await cloneTemplate(inject("databaseUrl")));
  const redis = await proxyTo(inject("redisUrl"));
  if (!redisIsUp) redis.stop();
  const muster = await startMuster({ worker, env: { MUSTER_DATABASE_URL: postgres.url, MUSTER_REDIS_URL: redis.url } });
  return { muster, postgres, redis };
}

function post(muster: Muster, path: string, body: object) {
  const headers = { "content-type": "application/json" };
  return muster.fetch(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers,
    signal: AbortSignal.timeout(QUICK),
  });
}

test.each(["from the start", "later"])(
  "with Redis down %s, writes and reads work, and triage catches up",
  async (when) => {
    const { muster, redis } = await startBehindProxies({ redisIsUp: when === "later" });
    if (when === "later") await muster.run([]);
    redis.stop();
    await eventually(async () => expect(await (await muster.fetch("/readyz")).json()).toMatchObject({ redis: false }));

    await muster.api("task_capture", { text: "Renew the certificate of the shop" });
    await muster.api("run_start", { signals: [issue(1)] });
    const urgent = await muster.api("task_capture", { text: "Checkout is down", severity: 4 });
    expect(await muster.tasks()).toMatchObject([{ id: urgent.task_id, urgency: "critical" }]);

    await redis.restart();
    await muster.settled();
    expect(await muster.tasks()).toHaveLength(3);
  },
);

test.each(["stop", "freeze"])(
  "after a %s of Postgres, requests get a quick 503, and work goes on afterwards",
  async (how) => {
    const { muster, postgres } = await startBehindProxies();
    await muster.run([issue(1)]);
    postgres[how]();

    // More than the pool has connections, and not all at once.
    const answers = await Promise.all(
      range(40).map(async (number) => {
        await sleep(number * 50);
        if (number % 4 === 0) return muster.fetch("/readyz", { signal: AbortSignal.timeout(QUICK) });
        return number % 2 ? post(muster, "/capture", { text: "Lost" }) : post(muster, "/runs", { signals: [issue(2)] });
      }),
    );
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([503]));
    expect(answers.every(({ headers }) => headers.has("retry-after"))).toBe(true);
    expect((await muster.fetch("/healthz")).status).toBe(200);

    await postgres.restart();
    await eventually(() => muster.api("member_me", {}));
    await muster.run([issue(3)]);
    expect(await muster.tasks()).toHaveLength(2);
  },
);

test("a query that takes long on a healthy Postgres is left alone", async () => {
  const { runtime } = await startMuster({ worker: false });
  expect(await poolOf(runtime)`select pg_sleep(7)`).toHaveLength(1);
});

test.each([
  ["both servers up", () => {}],
  ["Redis down", ({ redis }) => redis.stop()],
  ["Postgres down", ({ postgres }) => postgres.stop()],
  ["Postgres frozen", ({ postgres }) => postgres.freeze()],
])("with %s, SIGTERM ends a long poll and an event stream, and API and worker exit cleanly", async (_, fault) => {
  const servers = await startBehindProxies({ worker: false });
  const { muster } = servers;
  const port = await sparePort();
  const env = { ...muster.env, MUSTER_PORT: String(port), MUSTER_LOG_LEVEL: "warn" };
  const apps = ["api", "worker"].map((app) => spawnMuster([app], env));
  const get = (path: string) =>
    fetch(`http://127.0.0.1:${port}${path}`, { headers: { authorization: `Bearer ${muster.token}` } });
  await muster.run([issue(1)]);
  await eventually(() => get("/healthz"));

  await muster.runtime.dispatcher.queues.plan.pause();
  const { id } = await muster.api("run_start", { signals: [issue(2)] });
  const listeners = () => muster.sql`
    select from pg_stat_activity where datname = current_database() and query = 'listen "run_ended"'`;
  const before = (await listeners()).length;
  const poll = get(`/runs/${id}?wait=600`);
  await eventually(async () => expect(await listeners()).toHaveLength(before + 1));
  const stream = await get("/events/stream");

  fault(servers);
  for (const { child } of apps) child.kill("SIGTERM");
  for (const { code, stderr } of await Promise.all(apps.map(({ ended }) => ended))) expect(code, stderr).toBe(0);
  expect([200, 503]).toContain((await poll).status);
  expect(await stream.text()).toContain("retry:");
});

test("on SIGTERM a write that is under way is finished and answered", async () => {
  const muster = await startMuster({ worker: false });
  const { sql: pool } = muster;
  const port = await sparePort();
  const { child, ended } = spawnMuster(["api"], { ...muster.env, MUSTER_PORT: String(port), MUSTER_LOG_LEVEL: "warn" });
  const url = `http://127.0.0.1:${port}`;
  await eventually(() => fetch(`${url}/healthz`));

  const headers = { authorization: `Bearer ${muster.token}`, "content-type": "application/json" };
  const { answer } = await pool.begin(async (sql) => {
    await sql`lock table deliveries`;
    const request = fetch(`${url}/capture`, { method: "POST", headers, body: '{"text": "Order more paper"}' });
    await eventually(async () =>
      expect(
        await sql`select from pg_locks where mode = 'RowExclusiveLock' and pg_backend_pid() = any(pg_blocking_pids(pid))`,
      ).not.toHaveLength(0),
    );
    child.kill("SIGTERM");
    await eventually(() => expect(fetch(`${url}/healthz`)).rejects.toThrow());
    return { answer: request };
  });
  expect([(await answer).status, (await ended).code]).toEqual([201, 0]);
  expect(await pool`select from deliveries`).toHaveLength(1);
});

test("an API that starts with Postgres down says so, and exits", async () => {
  const postgres = await proxyTo(inject("databaseUrl"));
  postgres.stop();
  const { code, stderr } = await cli(["api"], {
    MUSTER_DATABASE_URL: postgres.url,
    MUSTER_REDIS_URL: inject("redisUrl"),
  });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Cannot connect to Postgres.*MUSTER_DATABASE_URL/)]);
});

test("processes that start at once migrate once, and found one team", async () => {
  const databaseUrl = await createDatabase(inject("databaseUrl"), "migrated_at_once");
  const sql = connectPostgres(databaseUrl);
  onTestFinished(() => sql.end());
  const migrations = await migrationsBehind(sql);
  await Promise.all(range(3).map(() => initStore({ databaseUrl, zone: "UTC", owner: "mina" })));
  expect(await sql`select from drizzle.__drizzle_migrations`).toHaveLength(migrations);
  expect(await sql`select from team, members`).toHaveLength(1);
});

test("an older program refuses a newer store, and says what to do", async () => {
  const muster = await startMuster({ worker: false });
  await muster.sql`insert into drizzle.__drizzle_migrations (hash, created_at) values ('of a later version', 9e12)`;
  for (const { code, stderr } of await Promise.all(["api", "worker", "init"].map((app) => cli([app], muster.env)))) {
    expect([code, stderr]).toEqual([1, expect.stringMatching(/knows only up to \d+\. Upgrade Muster/)]);
  }
});
