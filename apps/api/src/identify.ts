import { unescape as unescapeHeader } from "node:querystring";
import { authenticate } from "@muster/core/members/tokens";
import type { Request } from "@muster/core/operations/perform";
import { requireScope } from "@muster/core/runtime/call";
import type { Runtime } from "@muster/core/runtime/context";
import type { Scope } from "@muster/schema";
import type { FastifyRequest, onRequestAsyncHookHandler } from "fastify";

declare module "fastify" {
  interface FastifyRequest {
    /** Set by the `requiring` hook. */
    identity: Request;
  }
}

/** Cookies ignore ports, so two stores on one machine need two names. */
export function sessionCookieOf(runtime: Runtime): string {
  return runtime.queuePrefix;
}

export async function identify(runtime: Runtime, { headers, cookies, server }: FastifyRequest): Promise<Request> {
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  const via = !bearer ? "web" : headers["muster-interface"] === "cli" ? "cli" : "rest";
  const actor = headers["muster-actor"] && unescapeHeader(String(headers["muster-actor"]));
  const caller = await authenticate(runtime, { token: bearer ?? cookies[sessionCookieOf(runtime)], actor, via });
  return { caller, via, idempotencyKey: headers["idempotency-key"]?.toString(), draining: server.draining };
}

/** Refuses a caller without this scope, before the body is read. */
export function requiring(runtime: Runtime, scope: Scope): onRequestAsyncHookHandler {
  return async (request) => {
    request.identity = await identify(runtime, request);
    requireScope(request.identity.caller, scope);
  };
}
