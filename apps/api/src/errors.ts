import { refusalFor } from "@muster/core/operations/perform";
import type { Store } from "@muster/core/store/store";
import { MusterError, statusOfError } from "@muster/schema";
import type { FastifyError, FastifyInstance } from "fastify";
import { tooLarge } from "./limits.ts";

/** Gives every failure the one shape, `{error: {code, message}}`. */
export function answerErrors(app: FastifyInstance, store: Store): void {
  app.setNotFoundHandler((request) => {
    throw new MusterError(
      "not_found",
      `There is no ${request.method} ${request.url.split("?")[0]}. /docs lists the routes.`,
    );
  });
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const { statusCode = 500 } = error;
    const refusal =
      statusCode === 413
        ? new MusterError("too_large", tooLarge(request.routeOptions.bodyLimit))
        : statusCode < 500
          ? new MusterError("invalid", error.message)
          : refusalFor(store, error);
    const { code, message, details } = refusal;
    if (code === "unauthorized") reply.header("www-authenticate", "Bearer");
    if (code === "unavailable" || code === "rate_limited") reply.header("retry-after", details.retry_after ?? 2);
    return reply
      .code(statusCode < 500 ? statusCode : statusOfError[code])
      .send({ error: { code, message, ...details } });
  });
}
