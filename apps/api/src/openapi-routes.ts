import { EXPORT_TYPE } from "@muster/schema/export";
import { z } from "zod";
import { jsonSchemaOf } from "./json-schema.ts";

export function asJson(schema: object): { content: object } {
  return { content: { "application/json": { schema } } };
}

export const refusals = {
  default: {
    description: "A refusal",
    headers: { "Retry-After": { description: "Seconds, with 429 and 503", schema: { type: "integer" } } },
    ...asJson({ $ref: "#/components/schemas/Refusal" }),
  },
};

export const needs = (scope: string): object => ({ description: `Needs the scope \`${scope}\`.` });
const noToken = { security: [] };
const json = (shape: z.ZodRawShape): { content: object } => asJson(jsonSchemaOf(z.looseObject(shape), "output"));
const bytes = (type: string): { content: object } => ({ content: { [type]: {} } });

function parameter(place: string, name: string, description: string, schema: object = { type: "string" }): object {
  return { name, in: place, required: place === "path", description, schema };
}

function answers(description: string, body?: { content: object }): object {
  return { responses: { [body ? 200 : 204]: { description, ...body }, ...refusals } };
}

/** The routes that are no operation, by method and path. */
export const otherRoutes: Record<string, object> = {
  "GET /healthz": {
    summary: "Say that this process is alive",
    ...noToken,
    ...answers("It is", json({ status: z.literal("ok") })),
  },
  "GET /readyz": {
    summary: "Say whether this process can serve",
    ...noToken,
    ...answers(
      "Postgres answers. It is degraded without Redis, with no worker at work, or while signals have waited over a minute",
      json({
        status: z.enum(["ready", "degraded"]),
        postgres: z.boolean(),
        redis: z.boolean(),
        worker: z.boolean(),
        stalled: z.boolean(),
      }),
    ),
  },
  "GET /metrics": {
    summary: "Read the whole deployment's metrics",
    ...needs("read"),
    ...answers("In Prometheus's text format", bytes("text/plain")),
  },
  "GET /events/stream": {
    summary: "Follow the journal",
    ...needs("read"),
    parameters: [
      parameter("query", "cursor", "The position to start after; now, by default"),
      parameter("query", "task", "Only this task's events"),
      parameter("header", "Last-Event-ID", "Takes the place of the cursor"),
    ],
    ...answers("Events as `GET /events` lists them, each with its position as its id", bytes("text/event-stream")),
  },
  "POST /hooks/:name": {
    summary: "Deliver a source's webhook",
    description: "Needs the sender's own signature or token, made with the source's secret.",
    ...noToken,
    parameters: [parameter("path", "name", "The source's name")],
    requestBody: asJson({}),
    ...answers("It is stored, or was a handshake", json({ stored: z.literal(true).optional() })),
  },
  "POST /session": {
    summary: "Trade a sign-in link's code for a cookie",
    ...noToken,
    requestBody: { required: true, ...json({ code: z.string() }) },
    ...answers("Signed in"),
  },
  "DELETE /session": { summary: "End the cookie's session", ...noToken, ...answers("Signed out") },
  "GET /export": {
    summary: "Export what you may see",
    ...needs("read"),
    parameters: [parameter("query", "all", "A whole backup, which needs `admin`", { type: "boolean" })],
    ...answers("Each file's name as a JSON string, then its rows. The manifest is last", bytes(EXPORT_TYPE)),
  },
  "POST /restore": {
    summary: "Fill an empty store from a backup",
    ...needs("admin"),
    requestBody: { required: true, description: "As exported, with the manifest first", ...bytes(EXPORT_TYPE) },
    ...answers("Restored", json({ rows: z.int(), tasks: z.int(), member: z.string(), warnings: z.array(z.string()) })),
  },
  "POST /mcp": {
    summary: "Speak the Model Context Protocol, over streamable HTTP",
    description: "Needs a token. Each tool needs the scope of its operation.",
    requestBody: { required: true, ...json({ jsonrpc: z.literal("2.0"), method: z.string() }) },
    responses: { default: { description: "As the protocol defines" } },
  },
};
