import type { Contract } from "@muster/schema/operations/contract";
import { isSecret } from "@muster/schema/secret";
import { memoize, omit } from "es-toolkit";
import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;
export type ObjectSchema = JsonSchema & { properties: Record<string, JsonSchema> };

export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const converted = z.toJSONSchema(schema, {
    io,
    override({ zodSchema, jsonSchema }) {
      // The answer to a retry has null for a secret.
      if (isSecret(zodSchema) && jsonSchema.type) Object.assign(jsonSchema, { type: [jsonSchema.type, "null"].flat() });
    },
  });
  return omit(converted, ["$schema"]);
}

export const inputSchemaOf = memoize((contract: Contract) => jsonSchemaOf(contract.input, "input") as ObjectSchema);
