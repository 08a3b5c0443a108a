import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Request as Identity } from "@muster/core/operations/perform";
import type { Runtime } from "@muster/core/runtime/context";
import { MusterError } from "@muster/schema";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { identify } from "../identify.ts";
import { BODY_LIMIT, refuseCrowdedJson } from "../limits.ts";
import { createServer } from "./server.ts";

const UNNAMED_AGENT = "agent";

/** `muster mcp` comes by way of the CLI, with whatever token that has, and must never act as a person. */
async function identifyAgent(runtime: Runtime, request: FastifyRequest): Promise<Identity> {
  const identity = await identify(runtime, request);
  const { caller, via } = identity;
  if (via !== "cli" || caller.kind === "agent") return identity;
  if (caller.scope !== "admin") {
    const wayOut = 'Set MUSTER_TOKEN to an agent\'s, from "muster token create NAME --scope write".';
    throw new MusterError("forbidden", `"muster mcp" acts as an agent, and this token is ${caller.name}'s. ${wayOut}`);
  }
  request.headers["muster-actor"] = UNNAMED_AGENT;
  return identify(runtime, request);
}

/** MCP over streamable HTTP, in the current revision and, with no sessions, in the earlier ones. */
export async function serveMcp(app: FastifyInstance, runtime: Runtime): Promise<void> {
  const handler = createMcpHandler(({ authInfo }) => createServer(runtime, authInfo?.extra?.identity as Identity), {
    maxRequestBodySize: BODY_LIMIT,
    onerror: (err) => runtime.log.debug({ err }, "an MCP request was refused"),
  });
  app.addHook("preClose", () => handler.close());
  await app.register(async (mcp) => {
    // The SDK reads the body, so that a broken one gets the protocol's own error.
    mcp.removeAllContentTypeParsers();
    mcp.addContentTypeParser("*", { parseAs: "string" }, (_request, body, done) => done(null, body));
    mcp.addHook("onRequest", async (request) => {
      request.identity = { ...(await identifyAgent(runtime, request)), via: "mcp" };
    });
    mcp.route<{ Body: string | undefined }>({
      method: ["POST", "GET", "DELETE"],
      url: "/mcp",
      preHandler: async ({ body = "" }) => refuseCrowdedJson(body),
      handler: ({ method, headers, body, identity }) =>
        handler.fetch(new Request("http://muster/mcp", { method, headers: headers as Record<string, string>, body }), {
          authInfo: { token: "", clientId: identity.caller.name, scopes: [identity.caller.scope], extra: { identity } },
        }),
    });
  });
}
