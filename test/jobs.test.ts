import { runJob } from "@muster/core/jobs";
import { reviewJob } from "@muster/core/reviews/job";
import { SimilarTasks } from "@muster/core/tasks/similar";
import { backOff, HOUR, MINUTE } from "@muster/schema";
import { expect, inject, onTestFinished, test } from "vitest";
import { startModelServer } from "./support/model-server.ts";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { startProxyTo } from "./support/proxy.ts";
import { startReceiver } from "./support/receiver.ts";
import { poolOf } from "./support/sql.ts";

async function startSlack({ api }: Muster) {
  const receiver = await startReceiver();
  await api("webhook_add", { name: "slack", url: receiver.url, format: "slack", types: ["task.created"] });
  return receiver;
}

const alarm = ({ api }: Muster, text: string) => api("task_capture", { text, severity: 4 });

test.each(["stop", "freeze"])("after a %s of Redis, an urgent capture still reaches Slack", async (how) => {
  const redis = await startProxyTo(inject("redisUrl"));
  onTestFinished(() => redis.stop());
  const muster = await startMuster({ env: { MUSTER_REDIS_URL: redis.url } });
  const slack = await startSlack(muster);
  await muster.run([]);
  redis[how]();
  await alarm(muster, "Checkout is down");
  await eventually(() => expect(slack.requests).toHaveLength(1), 8000);
  redis.stop();
});

test("a job shows on the board with its id alone, and a Redis emptied under it neither doubles nor loses a message", async () => {
  const muster = await startMuster();
  const { dispatcher, queuePrefix } = muster.runtime;
  await muster.run([]);
  const slack = await startSlack(muster);
  const answered = Promise.withResolvers<void>();
  slack.answer = (response) => void answered.promise.then(() => response.end());
  await alarm(muster, "Checkout is down");
  await eventually(() => expect(slack.requests).toHaveLength(1));
  const { queues } = await (await muster.fetch("/queues/api/queues?activeQueue=webhooks&status=active")).json();
  expect(queues.find(({ name }) => name === "webhooks").jobs.at(0).data).toEqual({ id: "slack" });

  await dispatcher.redis.del(await dispatcher.redis.keys(`${queuePrefix}:*`));
  muster.addWorker();
  await alarm(muster, "The backup disk is full");
  expect(slack.requests).toHaveLength(1);
  answered.resolve();
  await eventually(() => expect(slack.requests.map(({ body }) => /MU-\d/.exec(body)?.[0])).toEqual(["MU-1", "MU-2"]));
});

test("a review that has lost its lease to a twin neither moves on nor ends", async () => {
  const slow = Promise.withResolvers<object>();
  const model = await startModelServer({ "*": { items: [] }, extract: { work: [] }, audit: () => slow.promise });
  const muster = await startMuster({ worker: false, env: model.env });
  const { runtime } = muster;
  const worker = muster.addWorker();
  await muster.run([issue(1, { urgency: "critical" })]);
  await eventually(() => expect(model.asked("audit")).toHaveLength(1));
  await worker.stop();
  expect(await poolOf(runtime)`select attempts, lease from reviews`).toEqual([{ attempts: 0, lease: null }]);

  muster.advance(MINUTE);
  const job = runJob(reviewJob, 1, {
    runtime,
    similar: new SimilarTasks(runtime),
    stopping: new AbortController().signal,
  });
  await eventually(() => expect(model.asked("audit")).toHaveLength(2));
  await poolOf(runtime)`update reviews set lease = gen_random_uuid()`;
  slow.resolve({ items: [] });
  await job;
  expect(await poolOf(runtime)`select steps_done from reviews where lease is not null`).toEqual([{ steps_done: 1 }]);
});

test("the wait after a failure doubles up to its limit, and is never shorter than was asked for", () => {
  for (const [failures, longest] of [
    [1, 1000],
    [4, 8000],
    [5000, 10 * MINUTE],
  ]) {
    expect(backOff(failures)).toBeLessThanOrEqual(longest);
    expect(backOff(failures)).toBeGreaterThanOrEqual(0.75 * longest);
  }
  expect(backOff(1, { asked: HOUR })).toBe(HOUR);
});
