import type { Contract } from "@muster/schema/operations/contract";
import { omit } from "es-toolkit";
import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;
export type ObjectSchema = JsonSchema & { properties: Record<string, JsonSchema> };

export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  return omit(z.toJSONSchema(schema, { io }), ["$schema"]);
}

export function inputSchemaOf(contract: Contract): ObjectSchema {
  return jsonSchemaOf(contract.input, "input") as ObjectSchema;
}
