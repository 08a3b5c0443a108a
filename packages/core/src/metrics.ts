import type { Sample } from "@muster/store/queries/health";
import { Gauge, Registry } from "prom-client";
import { numberEvents } from "./journal/journal.ts";
import { tokensToday } from "./model/client.ts";
import { breakersOf } from "./model/status.ts";
import type { Context, SystemContext } from "./runtime/context.ts";
import { asSystem } from "./runtime/system.ts";
import { listWebhooks } from "./webhooks/handlers.ts";

interface Metric {
  name: string;
  help: string;
  read(context: SystemContext): Promise<Sample[]> | Sample[];
}

const RECENT_RUNS = 200;
const JOB_STATES = ["waiting", "prioritized", "active", "delayed", "waiting-children"] as const;

/** All are gauges that are read from the store, so that any API process answers for the whole deployment. */
const metrics: Metric[] = [
  {
    name: "muster_redis_up",
    help: "Whether Redis answers",
    read: ({ runtime }) => [{ value: Number(runtime.dispatcher.isConnected) }],
  },
  {
    name: "muster_worker_up",
    help: "Whether any worker is at work",
    read: async ({ store }) => [{ value: Number((await store.health.bestWorkerState()) === "working") }],
  },
  { name: "muster_queue_jobs", help: "Jobs in each agent's queue", read: queueDepths },
  {
    name: "muster_waiting_deliveries",
    help: "Acknowledged deliveries that Ingest has not read yet",
    read: ({ store }) => store.health.waitingDeliveries(),
  },
  {
    name: "muster_oldest_waiting_signal_seconds",
    help: "Age of the oldest input that is not yet through triage, or 0",
    read: ({ store, now }) => store.health.oldestWaitingSeconds(now),
  },
  {
    name: "muster_unfinished_runs",
    help: "Runs that are queued, running or failed",
    read: ({ store }) => store.health.unfinishedRuns(),
  },
  {
    name: "muster_stage_seconds",
    help: `Time that a stage took at the median, the 95th percentile and the most, in the last ${RECENT_RUNS} runs`,
    read: ({ store }) => store.health.stageSeconds(RECENT_RUNS),
  },
  {
    name: "muster_stage_failures",
    help: `Attempts at a stage that failed, in the last ${RECENT_RUNS} runs`,
    read: ({ store }) => store.health.stageFailures(RECENT_RUNS),
  },
  {
    name: "muster_rejected_items",
    help: "Unreadable items that are set aside",
    read: ({ store }) => store.health.allRejects(),
  },
  {
    name: "muster_webhook_lag_events",
    help: "Events that a webhook has yet to go through",
    read: async (context) =>
      (await listWebhooks(context)).map(({ name, waiting }) => ({ webhook: name, value: waiting })),
  },
  {
    name: "muster_webhook_lag_seconds",
    help: "Age of the oldest event that a webhook has yet to go through, or 0",
    read: ({ store, now }) => store.health.webhookLagSeconds(now),
  },
  {
    name: "muster_webhook_failures",
    help: "A webhook's failed attempts in a row",
    read: ({ store }) => store.health.webhookFailures(),
  },
  {
    name: "muster_model_breaker_open",
    help: "Whether the rules answer in a model's place because its calls keep failing",
    read: async (context) =>
      (await breakersOf(context)).map(({ name, breaker }) => ({
        model: name,
        value: Number(breaker === "open"),
      })),
  },
  {
    name: "muster_model_tokens_today",
    help: "Tokens spent since midnight, UTC",
    read: async (context) => [{ value: await tokensToday(context) }],
  },
  {
    name: "muster_waiting_reviews",
    help: "Completed runs that a model has yet to review",
    read: ({ store }) => store.health.waitingReviews(),
  },
];

async function queueDepths({ runtime }: Context): Promise<Sample[]> {
  if (!runtime.dispatcher.isConnected) return [];
  const depths = Object.entries(runtime.dispatcher.queues).map(async ([agent, queue]) => {
    const counts = await queue.getJobCounts(...JOB_STATES);
    return JOB_STATES.map((state) => ({ agent, state, value: counts[state] ?? 0 }));
  });
  // The metrics from Postgres matter most just when Redis fails.
  return (await Promise.all(depths).catch(() => [])).flat();
}

/** In Prometheus's text format. */
export async function readMetrics(context: Context): Promise<{ contentType: string; text: string }> {
  const registry = new Registry();
  await numberEvents(context);
  for (const { name, help, read } of metrics) {
    const samples = await read(asSystem(context));
    if (!samples[0]) continue;
    const labelNames = Object.keys(samples[0]).filter((field) => field !== "value");
    const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
    for (const { value, ...labels } of samples) gauge.set(labels, value);
  }
  return { contentType: registry.contentType, text: await registry.metrics() };
}
