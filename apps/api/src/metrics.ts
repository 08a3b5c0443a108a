import { readMetrics } from "@muster/core/metrics";
import { contextOf } from "@muster/core/operations/perform";
import type { Runtime } from "@muster/core/runtime/context";
import type { FastifyInstance } from "fastify";
import { requiring } from "./identify.ts";

export function serveMetrics(app: FastifyInstance, runtime: Runtime): void {
  app.get("/metrics", { onRequest: requiring(runtime, "read") }, async (request, reply) => {
    const { contentType, text } = await readMetrics(contextOf(runtime, request.identity));
    return reply.type(contentType).send(text);
  });
}
