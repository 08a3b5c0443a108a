import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { numberEvents } from "@muster/core/journal/journal";
import { contextOf } from "@muster/core/operations/perform";
import { requireScope } from "@muster/core/runtime/call";
import type { Runtime } from "@muster/core/runtime/context";
import { listWarnings } from "@muster/core/warnings";
import { MusterError, parseInput } from "@muster/schema";
import { EXPORT_TYPE } from "@muster/schema/export";
import { exportStore } from "@muster/store/backup/export";
import { restoreStore } from "@muster/store/backup/restore";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { requiring } from "./identify.ts";

/** Each holds one of the pool's connections for as long as its client takes. */
export const EXPORTS_AT_ONCE = 3;
const LONGEST_STALL = 120_000;

const exportQuery = z.strictObject({ all: z.stringbool().default(false) });

export function serveExport(app: FastifyInstance, runtime: Runtime): void {
  let underWay = 0;
  app.get("/export", { onRequest: requiring(runtime, "read"), exposeHeadRoute: false }, async (request, reply) => {
    const { all } = parseInput(exportQuery, request.query);
    if (all) requireScope(request.identity.caller, "admin");
    if (underWay >= EXPORTS_AT_ONCE) {
      const message = `${EXPORTS_AT_ONCE} exports are under way. Try again when one has ended.`;
      throw new MusterError("rate_limited", message, { retry_after: 5 });
    }
    if (all) runtime.log.warn({ member: request.identity.caller.name }, "a backup of everything was asked for");
    underWay++;
    const { readable, writable } = new TransformStream<Buffer, Buffer>();
    const writer = writable.getWriter();
    const context = contextOf(runtime, request.identity);
    numberEvents(context)
      .then(() => exportStore(context.store, all, (bytes) => writer.write(bytes)))
      .then(() => writer.close())
      .catch((err) => {
        runtime.log.warn({ err }, "an export was broken off");
        return writer.abort(err);
      })
      .finally(() => underWay--);
    reply.raw.setTimeout(LONGEST_STALL);
    return reply.type(EXPORT_TYPE).send(Readable.fromWeb(readable));
  });
}

export function serveRestore(app: FastifyInstance, runtime: Runtime): void {
  app.addContentTypeParser(EXPORT_TYPE, (_, stream, done) => done(null, stream));
  app.post("/restore", { onRequest: requiring(runtime, "admin") }, async (request) => {
    const { body } = request;
    if (!(body instanceof Readable))
      throw new MusterError("invalid", `Send a backup, as "Content-Type: ${EXPORT_TYPE}".`);
    const lines = createInterface({ input: body, crlfDelay: Number.POSITIVE_INFINITY });
    try {
      const { caller, via } = request.identity;
      const restored = await restoreStore(contextOf(runtime, { caller, via }).store, lines[Symbol.asyncIterator]());
      runtime.dispatcher.nudge();
      runtime.committed.notifySoon();
      const warnings = await listWarnings(contextOf(runtime, { via, caller: { ...caller, name: restored.member } }));
      return { ...restored, warnings };
    } finally {
      // A client that is still sending would see a broken connection, and not the refusal.
      lines.close();
      await finished(body.resume()).catch(() => {});
    }
  });
}
