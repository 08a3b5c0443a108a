import type { AddressInfo } from "node:net";
import cookie from "@fastify/cookie";
import multipart from "@fastify/multipart";
import type { Runtime } from "@muster/core/runtime/context";
import { publicUrlOf } from "@muster/core/settings";
import { MusterError, messageOf } from "@muster/schema";
import { attempt } from "es-toolkit";
import fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from "fastify";
import { serveQueueBoard } from "./board.ts";
import { prepareDrain } from "./drain.ts";
import { answerErrors, earlyErrors } from "./errors.ts";
import { serveExport, serveRestore } from "./export.ts";
import { serveHealth } from "./health.ts";
import { serveHooks } from "./hooks.ts";
import { serveSessions } from "./identify.ts";
import { BODY_LIMIT, HEAD_LIMIT, limitLargeBodies, refuseCrowdedJson } from "./limits.ts";
import { serveLiveEvents } from "./live.ts";
import { serveMcp } from "./mcp/server.ts";
import { serveOpenApi } from "./openapi.ts";
import { refuseForeignOrigins } from "./origin.ts";
import { servePage } from "./page.ts";
import { serveOperations } from "./rest.ts";

const parts = [
  answerErrors,
  prepareDrain,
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

/** Listens where the store's settings say. Port 0 takes any free port. `stop` lets the requests under way finish. */
export async function startApi(runtime: Runtime): Promise<{ url: string; stop(): Promise<void> }> {
  const app = await buildApp(runtime);
  const { host, port } = runtime.settings;
  await app.listen({ host, port }).catch((error: unknown) => {
    const message = `Cannot listen on port ${port} of ${host}: ${messageOf(error)}. Set MUSTER_PORT.`;
    throw new MusterError("conflict", message);
  });
  runtime.settings.port = (app.server.address() as AddressInfo).port;
  return { url: publicUrlOf(runtime.settings), stop: () => app.close() };
}
