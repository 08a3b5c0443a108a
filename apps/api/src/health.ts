import type { Store } from "@muster/core/store/store";
import type { FastifyInstance } from "fastify";

export function serveHealth(app: FastifyInstance, store: Store): void {
  app.get("/healthz", async () => ({ status: "ok" }));

  // Without Redis the API still takes and serves everything, so it stays in a load balancer's rotation.
  app.get("/readyz", async () => {
    await store.pool`select 1`;
    const redis = store.dispatcher.isConnected;
    return { status: redis ? "ready" : "degraded", postgres: true, redis };
  });
}
