import { readMetrics } from "@muster/core/metrics";
import { contextOf } from "@muster/core/operations/perform";
import type { Runtime } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import type { FastifyInstance } from "fastify";
import { requiring } from "./identify.ts";

export function serveHealth(app: FastifyInstance, runtime: Runtime): void {
  app.get("/healthz", async () => ({ status: "ok" }));

  // While Postgres answers, the API can store what is sent, so it stays in a load balancer's rotation.
  app.get("/readyz", async () => {
    const { store, now } = systemContext(runtime, "sweep");
    const [state, stalled] = await Promise.all([store.health.bestWorkerState(), store.health.isTriageStalled(now)]);
    const [redis, worker] = [runtime.dispatcher.isConnected, state === "working"];
    return { status: redis && worker && !stalled ? "ready" : "degraded", postgres: true, redis, worker, stalled };
  });

  app.get("/metrics", { onRequest: requiring(runtime, "read") }, async (request, reply) => {
    const { contentType, text } = await readMetrics(contextOf(runtime, request.identity));
    return reply.type(contentType).send(text);
  });
}
