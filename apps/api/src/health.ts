import { isTriageStalled } from "@muster/core/journal/warnings";
import { systemContext } from "@muster/core/store/context";
import { bestWorkerState } from "@muster/core/store/presence";
import type { Store } from "@muster/core/store/store";
import type { FastifyInstance } from "fastify";

export function serveHealth(app: FastifyInstance, store: Store): void {
  app.get("/healthz", async () => ({ status: "ok" }));

  // While Postgres answers, the API can store what is sent, so it stays in a load balancer's rotation.
  app.get("/readyz", async () => {
    const [state, stalled] = await Promise.all([
      bestWorkerState(store.pool),
      isTriageStalled(systemContext(store, "sweep")),
    ]);
    const [redis, worker] = [store.dispatcher.isConnected, state === "working"];
    return { status: redis && worker && !stalled ? "ready" : "degraded", postgres: true, redis, worker, stalled };
  });
}
