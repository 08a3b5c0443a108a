import { NO_WORKER } from "@muster/schema/words";
import { expect, inject, onTestFinished, test } from "vitest";
import { connect, overHttp } from "./support/mcp.ts";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { cli, spawnMuster } from "./support/processes.ts";
import { startProxyTo } from "./support/proxy.ts";

const readiness = async (muster: Muster) => (await muster.fetch("/readyz")).json();
const becomesReady = (muster: Muster) =>
  eventually(async () => expect(await readiness(muster)).toMatchObject({ status: "ready" }));
const warnsOf = ({ api }: Muster, cause: string) =>
  eventually(async () =>
    expect((await api("warning_list", {})).items).toEqual([expect.stringMatching(`^${NO_WORKER}.*${cause}`)]),
  );

test("with no worker the API stays in service, and every interface says that triage waits", async () => {
  const muster = await startMuster({ worker: false });
  const { token } = await muster.join("cron", "agent", "capture");
  const capture = async () => (await cli(["capture", "Order paper"], { ...muster.env, MUSTER_TOKEN: token })).stdout;
  const { call } = await connect(overHttp(muster.url, muster.token));

  expect((await muster.fetch("/readyz")).status).toBe(200);
  expect(await readiness(muster)).toMatchObject({ status: "degraded", worker: false });
  expect(await (await muster.fetch("/metrics")).text()).toContain("\nmuster_worker_up 0");
  expect(await capture()).toContain(NO_WORKER);
  for (const command of ["list", "digest"]) expect((await cli([command], muster.env)).stdout).toContain(NO_WORKER);
  for (const tool of ["task_digest", "task_next", "task_list", "task_claim", "plan_show"])
    expect((await call(tool)).warnings, tool).toEqual([expect.stringContaining(NO_WORKER)]);

  expect((await muster.api("chat", { text: "what is next?" })).warnings).toEqual([expect.stringContaining(NO_WORKER)]);

  const worker = muster.addWorker();
  await becomesReady(muster);
  expect(await capture()).toContain("in a moment");
  expect(await call("task_list")).not.toHaveProperty("warnings");
  await worker.stop();
  await warnsOf(muster, "muster worker");
});

test.each(["SIGKILL", "SIGSTOP"] as const)("a worker that gets %s is missed", async (signal) => {
  const muster = await startMuster({ worker: false });
  const { child } = spawnMuster(["worker"], muster.env);
  await becomesReady(muster);
  child.kill(signal);
  await warnsOf(muster, "muster worker");
});

test("a worker that has lost Redis is not at work, though the API has it", async () => {
  const muster = await startMuster({ worker: false });
  const redis = await startProxyTo(inject("redisUrl"));
  onTestFinished(() => redis.stop());
  spawnMuster(["worker"], { ...muster.env, MUSTER_REDIS_URL: redis.url });
  await becomesReady(muster);
  redis.stop();
  await warnsOf(muster, "Redis");
  await redis.restart();
  await becomesReady(muster);
});

test.each(["runs", "signals"])("a worker that finds no room in the table %s is not at work", async (table) => {
  const muster = await startMuster();
  await muster.sql.unsafe(`
    create function refuse() returns trigger language plpgsql as $$ begin raise disk_full; end $$;
    create trigger refuse before insert on ${table} for each row execute function refuse()`);
  await muster.api("task_capture", { text: issue(1).title });
  await warnsOf(muster, "disk has room");
  await muster.sql`drop function refuse cascade`;
  await becomesReady(muster);
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(1);
});
