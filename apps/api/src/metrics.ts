import { readMetrics } from "@muster/core/metrics";
import type { Store } from "@muster/core/store/store";
import type { FastifyInstance } from "fastify";
import { contextOf, requiring } from "./identify.ts";

export function serveMetrics(app: FastifyInstance, store: Store): void {
  app.get("/metrics", { onRequest: requiring(store, "read") }, async (request, reply) => {
    const { contentType, text } = await readMetrics(contextOf(store, request));
    return reply.type(contentType).send(text);
  });
}
