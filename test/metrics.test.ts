import { readFileSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "@muster/schema";
import { expect, test } from "vitest";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { repository } from "./support/processes.ts";
import { startReceiver } from "./support/receiver.ts";

async function scrape(muster: Muster) {
  const text = await (await muster.fetch("/metrics")).text();
  return Object.fromEntries(
    [...text.matchAll(/^(muster\S+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]),
  );
}

test("metrics show waiting work, stage times, failures and webhook lag", async () => {
  const muster = await startMuster({ worker: false });
  expect((await fetch(`${muster.url}/metrics`)).status).toBe(401);
  const receiver = await startReceiver();
  await muster.api("webhook_add", { name: "ci", url: receiver.url });
  await muster.api("run_start", { signals: [issue(1), { source: "no id" }] });
  muster.advance(HOUR);
  await eventually(async () =>
    expect(await scrape(muster)).toMatchObject({
      'muster_queue_jobs{agent="ingest",state="waiting"}': 1,
      'muster_unfinished_runs{status="queued"}': 1,
      muster_oldest_waiting_signal_seconds: expect.closeTo(3600, -2),
      'muster_webhook_lag_seconds{webhook="ci"}': expect.closeTo(3600, -2),
    }),
  );

  muster.addWorker();
  await eventually(async () =>
    expect(await scrape(muster)).toMatchObject({
      muster_oldest_waiting_signal_seconds: 0,
      muster_rejected_items: 1,
      'muster_stage_seconds{agent="plan",percentile="95"}': expect.any(Number),
      'muster_stage_failures{agent="fuse"}': 0,
      'muster_webhook_lag_events{webhook="ci"}': 0,
      'muster_webhook_lag_seconds{webhook="ci"}': 0,
    }),
  );
  const served = Object.keys(await scrape(muster)).map((series) => series.split("{")[0]);
  const alertedOn = readFileSync(join(repository, "infra/alerts.yml"), "utf8").match(/muster_\w+/g);
  expect(served).toEqual(expect.arrayContaining(alertedOn as string[]));
});

test("metrics are served without Redis, and say that it is down", async () => {
  const muster = await startMuster({ worker: false });
  muster.runtime.dispatcher.redis.disconnect();
  await muster.api("task_capture", { text: "Renew the parking permits" });
  expect(await scrape(muster)).toMatchObject({ muster_redis_up: 0, muster_waiting_deliveries: 1 });
});

test("a cancelled run's signals do not count as waiting", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("run_cancel", { id: (await muster.api("run_start", { signals: [issue(1)] })).id });
  muster.advance(HOUR);
  expect(await scrape(muster)).toMatchObject({ muster_oldest_waiting_signal_seconds: 0, muster_waiting_deliveries: 0 });
});
