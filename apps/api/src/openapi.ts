import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import { statusOfError } from "@muster/schema";
import { type Contract, routeOf } from "@muster/schema/operations/contract";
import { operations } from "@muster/schema/operations/index";
import { version } from "@muster/schema/version";
import { omit, once } from "es-toolkit";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { inputSchemaOf, jsonSchemaOf, type ObjectSchema } from "./json-schema.ts";
import { asJson, needs, otherRoutes, refusals } from "./openapi-routes.ts";

const refusal = z.object({ error: z.looseObject({ code: z.enum(Object.keys(statusOfError)), message: z.string() }) });

const idempotencyKey = {
  name: "Idempotency-Key",
  in: "header",
  description: "For a day, the same request under this key gets the first answer, with null for any secret.",
  schema: { type: "string", pattern: "^[ -~]{1,255}$" },
};

/** A form has files as they are, where JSON has them in base64. */
function bodyOf(schema: ObjectSchema): object {
  const files = { type: "array", items: { type: "string", format: "binary" } };
  const upload = schema.properties.files && {
    "multipart/form-data": { schema: { ...schema, properties: { ...omit(schema.properties, ["signals"]), files } } },
  };
  return { required: Boolean(schema.required?.length), content: { ...asJson(schema).content, ...upload } };
}

const STREAMED =
  "With `Accept: application/json`. Otherwise as server-sent events: `progress`, and then this as `result`, or `error`.";

function responsesOf({ output, status = 200, streams }: Contract): object {
  const mayBeEmpty = output.safeParse(null).success;
  const content = { ...asJson(jsonSchemaOf(output, "output")).content, ...(streams && { "text/event-stream": {} }) };
  const success = { description: streams ? STREAMED : "Success", content };
  return {
    ...(output instanceof z.ZodNull ? {} : { [typeof status === "number" ? status : "2XX"]: success }),
    ...(mayBeEmpty && { 204: { description: "Nothing to return" } }),
    ...refusals,
  };
}

function describe(operationId: string, contract: Contract): object {
  const { method, path } = routeOf(contract);
  const { properties, required = [], ...input } = inputSchemaOf(contract);
  const inPath = Object.keys(properties).filter((field) => path.split("/").includes(`:${field}`));
  const rest = omit(properties, inPath);
  const query = (name: string): object => ({
    name,
    in: "query",
    required: required.includes(name),
    schema: properties[name],
  });
  const parameters = [
    ...inPath.map((name) => ({ name, in: "path", required: true, schema: properties[name] })),
    ...(method === "GET" ? Object.keys(rest).map(query) : [idempotencyKey]),
  ];
  const body = { ...input, properties: rest, required: required.filter((field) => field in rest) };
  return {
    operationId,
    summary: contract.summary,
    ...needs(contract.scope),
    parameters,
    ...(method !== "GET" && Object.keys(rest).length && { requestBody: bodyOf(body) }),
    responses: responsesOf(contract),
  };
}

const openApiDocument = once((): object => {
  const paths: Record<string, object> = {};
  const routes = Object.entries<Contract>(operations).map(
    ([name, contract]) => [contract.route, describe(name, contract)] as const,
  );
  for (const [route, described] of [...routes, ...Object.entries(otherRoutes)]) {
    const { method, path } = routeOf({ route: route as Contract["route"] });
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] = { ...paths[template], [method.toLowerCase()]: { tags: [path.split("/")[1]], ...described } };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Muster", version },
    paths,
    security: [{ token: [] }],
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { Refusal: jsonSchemaOf(refusal, "output") },
    },
  };
});

export async function serveOpenApi(app: FastifyInstance): Promise<void> {
  const document = openApiDocument();
  app.get("/openapi.json", async () => document);
  await app.register(swagger, { mode: "static", specification: { document: document as never } });
  await app.register(swaggerUi, { routePrefix: "/docs", staticCSP: true });
}
