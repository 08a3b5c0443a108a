import cookie from "@fastify/cookie";
import multipart from "@fastify/multipart";
import type { Runtime } from "@muster/core/runtime/context";
import { attempt } from "es-toolkit";
import fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from "fastify";
import { serveQueueBoard } from "./board.ts";
import { announceDrain, dropIdleOnDrain } from "./drain.ts";
import { answerErrors, earlyErrors } from "./errors.ts";
import { serveExport, serveRestore } from "./export.ts";
import { serveHealth } from "./health.ts";
import { serveHooks } from "./hooks.ts";
import { BODY_LIMIT, HEAD_LIMIT, limitLargeBodies, refuseCrowdedJson } from "./limits.ts";
import { serveLiveEvents } from "./live.ts";
import { serveMcp } from "./mcp/route.ts";
import { serveMetrics } from "./metrics.ts";
import { serveOpenApi } from "./openapi.ts";
import { refuseForeignOrigins } from "./origin.ts";
import { servePage } from "./page.ts";
import { serveOperations } from "./rest.ts";
import { serveSessions } from "./sessions.ts";

const parts = [
  answerErrors,
  announceDrain,
  dropIdleOnDrain,
  refuseForeignOrigins,
  limitLargeBodies,
  serveHealth,
  serveOpenApi,
  serveSessions,
  serveOperations,
  serveMcp,
  serveHooks,
  serveLiveEvents,
  serveExport,
  serveRestore,
  serveMetrics,
  serveQueueBoard,
  servePage,
];

export async function buildApp(runtime: Runtime): Promise<FastifyInstance> {
  const app = fastify({
    loggerInstance: runtime.log as FastifyBaseLogger,
    // The journal says who did what, and a request's address could hold a secret.
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: BODY_LIMIT,
    http: { maxHeaderSize: HEAD_LIMIT },
    ...earlyErrors,
  });
  await app.register(cookie);
  await app.register(multipart);
  // A POST that needs no input may come with a JSON type and no body.
  const parseJson = app.getDefaultJsonParser("remove", "remove");
  app.addContentTypeParser("application/json", { parseAs: "string" }, (request, body, done) => {
    const [refusal] = attempt<void, Error>(() => refuseCrowdedJson(body as string));
    if (refusal) done(refusal);
    else parseJson(request, (body as string) || "{}", done);
  });
  for (const part of parts) await part(app, runtime);
  return app;
}
