import { MusterError, messageOf } from "@muster/schema";
import { SIGNALS_IN_A_RUN, UPLOAD_LIMIT } from "@muster/schema/operations/runs";
import type { FastifyError, FastifyRequest } from "fastify";
import { tooLarge } from "./limits.ts";

const LIMITS = { fileSize: UPLOAD_LIMIT, files: SIGNALS_IN_A_RUN, fields: 20, fieldSize: 1000, parts: Infinity };

/** A form's fields, and its files as the operation takes them. */
export async function readUpload(request: FastifyRequest): Promise<object> {
  const files: { name: string; content: string }[] = [];
  const fields = new Map<string, unknown>();
  let size = 0;
  try {
    for await (const part of request.parts({ preservePath: true, limits: LIMITS })) {
      if (part.type === "field") {
        fields.set(part.fieldname, part.value);
        continue;
      }
      const bytes = await part.toBuffer();
      size += bytes.length;
      if (size > UPLOAD_LIMIT) break;
      files.push({ name: part.filename || part.fieldname, content: bytes.toString("base64") });
    }
  } catch (error) {
    throw refusalOfForm(error as FastifyError);
  }
  if (size > UPLOAD_LIMIT) throw new MusterError("too_large", tooLarge(UPLOAD_LIMIT));
  return { ...Object.fromEntries(fields), files };
}

function refusalOfForm(error: FastifyError): MusterError {
  if (error instanceof MusterError) return error;
  if (error.code === "FST_REQ_FILE_TOO_LARGE") return new MusterError("too_large", tooLarge(UPLOAD_LIMIT));
  const wayOut = `Send up to ${SIGNALS_IN_A_RUN} files, as multipart/form-data.`;
  return new MusterError("invalid", `The upload cannot be read (${messageOf(error)}). ${wayOut}`);
}
