import { bestWorkerState } from "@muster/store/presence";
import { Gauge, Registry } from "prom-client";
import { numberEvents } from "./journal/journal.ts";
import { modelStatus, tokensToday } from "./model/status.ts";
import { waitingDeliveries } from "./runs/deliveries.ts";
import type { Context } from "./runtime/context.ts";
import { listWebhooks } from "./webhooks/view.ts";

/** Its `value`, and a label for each other field. */
type Sample = { value: number } & Record<string, string | number>;

interface Metric {
  name: string;
  help: string;
  read(context: Context): Promise<Sample[]> | Sample[];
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
    read: async ({ sql }) => [{ value: Number((await bestWorkerState(sql)) === "working") }],
  },
  { name: "muster_queue_jobs", help: "Jobs in each agent's queue", read: queueDepths },
  {
    name: "muster_waiting_deliveries",
    help: "Acknowledged deliveries that Ingest has not read yet",
    read: ({ sql }) => sql<Sample[]>`select count(*) as value from ${waitingDeliveries(sql)}`,
  },
  {
    name: "muster_oldest_waiting_signal_seconds",
    help: "Age of the oldest input that is not yet through triage, or 0",
    read: ({ sql, now }) => sql<Sample[]>`
      select greatest(0, extract(epoch from ${now}::timestamptz - least(
        (select min(received_at) from ${waitingDeliveries(sql)}),
        (select min(created_at) from runs where mode <> 'research' and status in ('queued', 'running', 'failed')))))::float8 as value`,
  },
  {
    name: "muster_unfinished_runs",
    help: "Runs that are queued, running or failed",
    read: ({ sql }) => sql<Sample[]>`
      select status, count(id) as value from unnest(array['queued', 'running', 'failed']) as status
      left join (select id, status from runs where status <> 'completed' and mode <> 'research') runs using (status) group by 1 order by 1`,
  },
  {
    name: "muster_stage_seconds",
    help: `Time that a stage took at the median, the 95th percentile and the most, in the last ${RECENT_RUNS} runs`,
    read: ({ sql }) => sql<Sample[]>`
      select agent, percentile, percentile_disc(percentile / 100.0) within group (order by ms) / 1000::float8 as value
      from stages, unnest(array[50, 95, 100]) as percentile
      where done and run_id > (select max(id) from runs) - ${RECENT_RUNS} group by 1, 2 order by 1, 2`,
  },
  {
    name: "muster_stage_failures",
    help: `Attempts at a stage that failed, in the last ${RECENT_RUNS} runs`,
    read: ({ sql }) => sql<Sample[]>`
      select agent, sum(attempts - done::int) as value from stages
      where run_id > (select max(id) from runs) - ${RECENT_RUNS} group by 1 order by 1`,
  },
  {
    name: "muster_rejected_items",
    help: "Unreadable items that are set aside",
    read: ({ sql }) => sql<Sample[]>`select count(*) as value from rejects`,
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
    read: ({ sql, now }) => sql<Sample[]>`
      select name as webhook, greatest(0, extract(epoch from ${now}::timestamptz - at))::float8 as value
      from webhooks left join events on events.position = webhooks.position + 1 order by 1`,
  },
  {
    name: "muster_webhook_failures",
    help: "A webhook's failed attempts in a row",
    read: ({ sql }) => sql<Sample[]>`select name as webhook, failures as value from webhooks order by 1`,
  },
  {
    name: "muster_model_breaker_open",
    help: "Whether the rules answer in a model's place because its calls keep failing",
    read: async ({ runtime }) =>
      (await modelStatus(runtime)).models.map(({ name, breaker }) => ({
        model: name,
        value: Number(breaker === "open"),
      })),
  },
  {
    name: "muster_model_tokens_today",
    help: "Tokens spent since midnight, UTC",
    read: async ({ runtime }) => [{ value: await tokensToday(runtime) }],
  },
  {
    name: "muster_waiting_reviews",
    help: "Completed runs that a model has yet to review",
    read: ({ sql }) => sql<Sample[]>`select count(*) as value from reviews`,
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
    const samples = await read(context);
    if (!samples[0]) continue;
    const labelNames = Object.keys(samples[0]).filter((field) => field !== "value");
    const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
    for (const { value, ...labels } of samples) gauge.set(labels, value);
  }
  return { contentType: registry.contentType, text: await registry.metrics() };
}
