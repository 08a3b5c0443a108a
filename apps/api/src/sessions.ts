import { endSession, redeemSignIn, SESSION_LIFE } from "@muster/core/members/tokens";
import type { Runtime } from "@muster/core/runtime/context";
import { parseInput } from "@muster/schema";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { sessionCookieOf } from "./identify.ts";

const signIn = z.object({ code: z.string() });

export function serveSessions(app: FastifyInstance, runtime: Runtime): void {
  const name = sessionCookieOf(runtime);
  const secure = runtime.settings.publicUrl?.startsWith("https:") ?? false;
  const options = { path: "/", httpOnly: true, sameSite: "strict", secure } as const;

  app.post("/session", async (request, reply) => {
    const token = await redeemSignIn(runtime, parseInput(signIn, request.body).code);
    return reply
      .setCookie(name, token, { ...options, maxAge: SESSION_LIFE / 1000 })
      .code(204)
      .send();
  });

  app.delete("/session", async (request, reply) => {
    await endSession(runtime, request.cookies[name] ?? "");
    return reply.clearCookie(name, options).code(204).send();
  });
}
