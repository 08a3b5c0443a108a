import { unescape as unescapeHeader } from "node:querystring";
import { authenticate, endSession, redeemSignIn, SESSION_LIFE } from "@muster/core/members/tokens";
import type { Request } from "@muster/core/operations/perform";
import { requireScope } from "@muster/core/runtime/call";
import type { Runtime } from "@muster/core/runtime/context";
import { parseInput, type Scope } from "@muster/schema";
import type { FastifyInstance, FastifyRequest, onRequestAsyncHookHandler } from "fastify";
import { z } from "zod";

declare module "fastify" {
  interface FastifyRequest {
    /** Set by the `requiring` hook. */
    identity: Request;
  }
}

/** Cookies ignore ports, so two stores on one machine need two names. */
const sessionCookieOf = (runtime: Runtime): string => runtime.queuePrefix;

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

const signIn = z.object({ code: z.string() });

export function serveSessions(app: FastifyInstance, runtime: Runtime): void {
  const name = sessionCookieOf(runtime);
  const secure = runtime.settings.publicUrl?.startsWith("https:") ?? false;
  const options = { path: "/", httpOnly: true, sameSite: "strict", secure } as const;

  app.post("/session", async (request, reply) => {
    const token = await redeemSignIn(runtime, parseInput(signIn, request.body).code);
    reply.setCookie(name, token, { ...options, maxAge: SESSION_LIFE / 1000 });
    return reply.code(204).send();
  });

  app.delete("/session", async (request, reply) => {
    await endSession(runtime, request.cookies[name] ?? "");
    return reply.clearCookie(name, options).code(204).send();
  });
}
