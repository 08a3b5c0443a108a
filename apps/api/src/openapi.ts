import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import { statusOfError } from "@muster/schema";
import { type Contract, routeOf } from "@muster/schema/operations/contract";
import { operations } from "@muster/schema/operations/index";
import { version } from "@muster/schema/version";
import { omit } from "es-toolkit";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { inputSchemaOf, type JsonSchema, jsonSchemaOf } from "./json-schema.ts";

const refusal = z.object({ error: z.looseObject({ code: z.enum(Object.keys(statusOfError)), message: z.string() }) });

const idempotencyKey = {
  name: "Idempotency-Key",
  in: "header",
  description: "For a day, the same request under this key gets the first answer, with null for any secret.",
  schema: { type: "string", maxLength: 255 },
};

function asJson(schema: JsonSchema): object {
  return { content: { "application/json": { schema } } };
}

function responsesOf({ output, status = 200 }: Contract): object {
  const mayBeEmpty = output.safeParse(null).success;
  const success = { description: "Success", ...asJson(jsonSchemaOf(output, "output")) };
  return {
    ...(output instanceof z.ZodNull ? {} : { [typeof status === "number" ? status : "2XX"]: success }),
    ...(mayBeEmpty && { 204: { description: "Nothing to return" } }),
    default: { description: "A refusal", ...asJson({ $ref: "#/components/schemas/Refusal" }) },
  };
}

function describe(name: string, contract: Contract): object {
  const { method, path } = routeOf(contract);
  const { properties, required = [], ...input } = inputSchemaOf(contract);
  const inPath = Object.keys(properties).filter((field) => path.split("/").includes(`:${field}`));
  const rest = omit(properties, inPath);
  const parameters = [
    ...inPath.map((field) => ({ name: field, in: "path", required: true, schema: properties[field] })),
    ...Object.entries(method === "GET" ? rest : {}).map(([field, schema]) => ({
      ...{ name: field, in: "query", required: required.includes(field) },
      schema,
    })),
    ...(method === "GET" ? [] : [idempotencyKey]),
  ];
  const body = { ...input, properties: rest, required: required.filter((field) => field in rest) };
  return {
    operationId: name,
    summary: contract.summary,
    description: `Needs the scope \`${contract.scope}\`.`,
    tags: [path.split("/")[1]],
    parameters,
    ...(method !== "GET" &&
      Object.keys(rest).length && { requestBody: { required: body.required.length > 0, ...asJson(body) } }),
    responses: responsesOf(contract),
  };
}

function openApiDocument(): object {
  const paths: Record<string, object> = {};
  for (const [name, contract] of Object.entries<Contract>(operations)) {
    const { method, path } = routeOf(contract);
    const template = path.replace(/:(\w+)/g, "{$1}");
    paths[template] = { ...paths[template], [method.toLowerCase()]: describe(name, contract) };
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
}

export async function serveOpenApi(app: FastifyInstance): Promise<void> {
  const document = openApiDocument();
  app.get("/openapi.json", async () => document);
  await app.register(swagger, { mode: "static", specification: { document: document as never } });
  await app.register(swaggerUi, { routePrefix: "/docs", staticCSP: true });
}
