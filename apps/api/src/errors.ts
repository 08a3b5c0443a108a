import { STATUS_CODES } from "node:http";
import { refusalFor } from "@muster/core/operations/perform";
import type { Runtime } from "@muster/core/runtime/context";
import { MusterError, statusOfError } from "@muster/schema";
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest, FastifyServerOptions } from "fastify";
import { HEAD_LIMIT, tooLarge } from "./limits.ts";

/** The same shape for a request that fails before it has a route. */
export const earlyErrors: Pick<FastifyServerOptions, "frameworkErrors" | "clientErrorHandler"> = {
  frameworkErrors(error, _, reply: FastifyReply) {
    void reply.code(400).send({ error: { code: "invalid", message: error.message } });
  },
  clientErrorHandler({ code }, socket) {
    const [status, error] =
      code === "HPE_HEADER_OVERFLOW"
        ? [431, { code: "too_large", message: `The address and headers are longer than ${HEAD_LIMIT / 1024} KiB.` }]
        : [400, { code: "invalid", message: "This is not a whole HTTP request." }];
    const body = JSON.stringify({ error });
    const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\ncontent-type: application/json\r\ncontent-length: ${body.length}`;
    if (socket.writable) socket.write(`${head}\r\nconnection: close\r\n\r\n${body}`);
    socket.destroy();
  },
};

/** Gives every failure the one shape, `{error: {code, message}}`. */
export function answerErrors(app: FastifyInstance, runtime: Runtime): void {
  app.setNotFoundHandler((request) => {
    const [path] = request.url.split("?");
    throw new MusterError("not_found", `There is no ${request.method} ${path}. /docs lists the routes.`);
  });
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const { statusCode: status = 500 } = error;
    const isFastifyRefusal = !(error instanceof MusterError) && status < 500;
    const { code, message, details } = isFastifyRefusal ? reworded(error, request) : refusalFor(runtime, error);
    if (!request.raw.complete) {
      // Were the connection closed, a client that is still sending would see a broken pipe, and not the refusal.
      reply.removeHeader("connection");
      request.raw.unpipe().resume();
    }
    if (code === "unauthorized") reply.header("www-authenticate", "Bearer");
    if (code === "unavailable" || code === "rate_limited") reply.header("retry-after", details.retry_after ?? 2);
    return reply.code(isFastifyRefusal ? status : statusOfError[code]).send({ error: { code, message, ...details } });
  });
}

function reworded({ statusCode, message }: FastifyError, { routeOptions }: FastifyRequest): MusterError {
  return statusCode === 413 ? tooLarge(routeOptions.bodyLimit) : new MusterError("invalid", message);
}
