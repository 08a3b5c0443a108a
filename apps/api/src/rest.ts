import { perform } from "@muster/core/operations/perform";
import type { Runtime } from "@muster/core/runtime/context";
import { MusterError } from "@muster/schema";
import { type Contract, routeOf } from "@muster/schema/operations/contract";
import { type OperationName, operations } from "@muster/schema/operations/index";
import { UPLOAD_LIMIT } from "@muster/schema/operations/runs";
import { isPlainObject, mapValues } from "es-toolkit";
import type { FastifyInstance } from "fastify";
import { requiring } from "./identify.ts";
import { inputSchemaOf, type JsonSchema } from "./json-schema.ts";
import { BODY_LIMIT } from "./limits.ts";
import { streamProgress, wantsOnlyJson } from "./progress.ts";
import { readUpload } from "./upload.ts";

/** A route for each operation. */
export function serveOperations(app: FastifyInstance, runtime: Runtime): void {
  for (const [name, contract] of Object.entries(operations) as [OperationName, Contract][]) {
    const { method, path } = routeOf(contract);
    const fields = inputSchemaOf(contract).properties;
    const takesFiles = "files" in fields;
    const typed = (texts: unknown): object => mapValues(texts as object, (text, key) => fromText(text, fields[key]));
    app.route({
      method,
      url: path,
      bodyLimit: takesFiles ? UPLOAD_LIMIT : BODY_LIMIT,
      onRequest: requiring(runtime, contract.scope),
      async handler(request, reply) {
        const body = takesFiles && request.isMultipart() ? typed(await readUpload(request)) : (request.body ?? {});
        if (!isPlainObject(body))
          throw new MusterError("invalid", 'Send a JSON object, as "Content-Type: application/json".');
        const input = { ...typed(request.query), ...body, ...typed(request.params) };
        if (contract.streams && !wantsOnlyJson(request.headers.accept)) {
          return streamProgress(runtime, reply, (listener) =>
            perform(runtime, { ...request.identity, listener }, name, input),
          );
        }
        const output = await perform(runtime, request.identity, name, input);
        if (output === null) return reply.code(204).send();
        const { status = 200 } = contract;
        return reply.code(typeof status === "number" ? status : status(output as never)).send(output);
      },
    });
  }
}

/** A path, query or form has only text. What does not convert stays, for the operation to refuse by name. */
function fromText(text: unknown, schema: JsonSchema | undefined): unknown {
  if (schema?.type === "array") return [text].flat().map((item) => fromText(item, schema.items as JsonSchema));
  if (typeof text !== "string") return text;
  if (schema?.type === "boolean") return /^(?:true|1|)$/.test(text) || (/^(?:false|0)$/.test(text) ? false : text);
  const isNumeric = schema?.type === "integer" || schema?.type === "number";
  return isNumeric && text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
}
