import { unescape as unescapeHeader } from "node:querystring";
import { authenticate } from "@muster/core/members/authenticate";
import { requireScope } from "@muster/core/operations/call";
import type { Request } from "@muster/core/operations/perform";
import type { Context } from "@muster/core/store/context";
import type { Store } from "@muster/core/store/store";
import type { Scope } from "@muster/schema";
import type { FastifyRequest, onRequestAsyncHookHandler } from "fastify";

declare module "fastify" {
  interface FastifyRequest {
    /** Set by the `requiring` hook. */
    identity: Request;
  }
}

/** Cookies ignore ports, so two stores on one machine need two names. */
export function sessionCookieOf(store: Store): string {
  return store.queuePrefix;
}

export async function identify(store: Store, { headers, cookies, server }: FastifyRequest): Promise<Request> {
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  const via = !bearer ? "web" : headers["muster-interface"] === "cli" ? "cli" : "rest";
  const actor = headers["muster-actor"] && unescapeHeader(String(headers["muster-actor"]));
  const caller = await authenticate(store, { token: bearer ?? cookies[sessionCookieOf(store)], actor, via });
  return { caller, via, idempotencyKey: headers["idempotency-key"]?.toString(), draining: server.draining };
}

/** Refuses a caller without this scope, before the body is read. */
export function requiring(store: Store, scope: Scope): onRequestAsyncHookHandler {
  return async (request) => {
    request.identity = await identify(store, request);
    requireScope(request.identity.caller, scope);
  };
}

/** For a route that is no operation, behind the `requiring` hook. */
export function contextOf(store: Store, { identity }: FastifyRequest): Context {
  return { store, sql: store.pool, now: store.now(), actor: identity.caller.name, via: identity.via };
}
