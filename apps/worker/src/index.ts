import { RECONNECTING } from "@muster/core/runs/dispatcher";
import { pollUntil } from "@muster/core/sources/polling";
import { connectRedis } from "@muster/core/store/addresses";
import type { Store } from "@muster/core/store/store";
import { SimilarTasks } from "@muster/core/tasks/similar";
import { sendWebhooksUntil } from "@muster/core/webhooks/sender";
import { type AgentName, agentNames } from "@muster/schema";
import type { Stage } from "./attempt.ts";
import { consume } from "./consumer.ts";
import { reviewUntil } from "./reviews.ts";
import { auditStage } from "./stages/audit.ts";
import { extractStage } from "./stages/extract.ts";
import { fuseStage } from "./stages/fuse.ts";
import { ingestStage } from "./stages/ingest.ts";
import { planStage } from "./stages/plan.ts";
import { rankStage } from "./stages/rank.ts";
import { sweepUntil } from "./sweeps.ts";

const stages: Record<AgentName, Stage> = {
  ingest: ingestStage,
  extract: extractStage,
  fuse: fuseStage,
  audit: auditStage,
  rank: rankStage,
  plan: planStage,
};

/** Starts a consumer for each agent, and the sweeps. `stop` lets the jobs under way finish. */
export function startWorker(store: Store): { stop(): Promise<void> } {
  const redis = connectRedis(store.settings.redisUrl, { maxRetriesPerRequest: null, ...RECONNECTING });
  redis.on("error", (err) => store.log.debug({ err }, "Redis is not answering"));
  const workshop = { store, similar: new SimilarTasks(store) };
  const consumers = agentNames.map((agent) => consume(agent, stages[agent], workshop, redis));
  const stopping = new AbortController();
  const background = [
    sweepUntil(store, stopping.signal),
    reviewUntil(workshop, stopping.signal),
    pollUntil(store, stopping.signal),
    sendWebhooksUntil(store, stopping.signal),
    workshop.similar.catchUp().catch((err) => store.log.warn({ err }, "could not index tasks ahead of the first run")),
  ];
  store.log.info("worker started");
  return {
    async stop(): Promise<void> {
      stopping.abort();
      // Draining needs Redis, and would wait for ever without it.
      await Promise.all([...background, ...consumers.map((consumer) => consumer.close(redis.status !== "ready"))]);
      redis.disconnect();
    },
  };
}
