import { perform } from "@muster/core/operations/perform";
import type { Runtime } from "@muster/core/runtime/context";
import { MusterError, messageOf } from "@muster/schema";
import { type Contract, routeOf } from "@muster/schema/operations/contract";
import { type OperationName, operations } from "@muster/schema/operations/index";
import { SIGNALS_IN_A_RUN, UPLOAD_LIMIT } from "@muster/schema/operations/runs";
import { isPlainObject, mapValues } from "es-toolkit";
import type { FastifyError, FastifyInstance, FastifyRequest } from "fastify";
import { requiring } from "./identify.ts";
import { inputSchemaOf, type JsonSchema } from "./json-schema.ts";
import { BODY_LIMIT, tooLarge } from "./limits.ts";
import { streamProgress } from "./live.ts";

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

function wantsOnlyJson(accept = ""): boolean {
  return accept.includes("application/json") && !accept.includes("text/event-stream");
}

/** A path, query or form has only text. What does not convert stays, for the operation to refuse by name. */
function fromText(text: unknown, schema: JsonSchema | undefined): unknown {
  if (schema?.type === "array") return [text].flat().map((item) => fromText(item, schema.items as JsonSchema));
  if (typeof text !== "string") return text;
  if (schema?.type === "boolean") return /^(?:true|1|)$/.test(text) || (/^(?:false|0)$/.test(text) ? false : text);
  const isNumeric = schema?.type === "integer" || schema?.type === "number";
  return isNumeric && text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
}

const FORM_LIMITS = { fileSize: UPLOAD_LIMIT, files: SIGNALS_IN_A_RUN, fields: 20, fieldSize: 1000, parts: Infinity };

/** A form's fields, and its files as the operation takes them. */
async function readUpload(request: FastifyRequest): Promise<object> {
  const files: { name: string; content: string }[] = [];
  const fields = new Map<string, unknown>();
  let size = 0;
  try {
    for await (const part of request.parts({ preservePath: true, limits: FORM_LIMITS })) {
      if (part.type === "field") {
        fields.set(part.fieldname, part.value);
        continue;
      }
      const bytes = await part.toBuffer();
      size += bytes.length;
      if (size > UPLOAD_LIMIT) throw tooLarge(UPLOAD_LIMIT);
      files.push({ name: part.filename || part.fieldname, content: bytes.toString("base64") });
    }
  } catch (error) {
    throw refusalOfForm(error as FastifyError);
  }
  return { ...Object.fromEntries(fields), files };
}

function refusalOfForm(error: FastifyError): MusterError {
  if (error instanceof MusterError) return error;
  if (error.code === "FST_REQ_FILE_TOO_LARGE") return tooLarge(UPLOAD_LIMIT);
  const wayOut = `Send up to ${SIGNALS_IN_A_RUN} files, as multipart/form-data.`;
  return new MusterError("invalid", `The upload cannot be read (${messageOf(error)}). ${wayOut}`);
}
