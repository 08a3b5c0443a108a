import type { Tool as Listing, ToolAnnotations } from "@modelcontextprotocol/server";
import type { Contract } from "@muster/schema/operations/contract";
import { operations } from "@muster/schema/operations/index";
import { mapValues, pick, uniq } from "es-toolkit";
import { inputSchemaOf, type JsonSchema } from "../json-schema.ts";
import type { AnyTool, Effect } from "./tools.ts";

/** A hint that is left out has the protocol's default: not read-only, destructive, not idempotent. */
const ANNOTATIONS: Record<Effect | "reads", ToolAnnotations> = {
  reads: { readOnlyHint: true },
  adds: { destructiveHint: false },
  overwrites: { destructiveHint: true },
  "overwrites once": { destructiveHint: true, idempotentHint: true },
};

/** Said in place of the contract's words, which leave an argument's form to a pattern. */
const DESCRIPTIONS: Record<string, string> = {
  since: "A span such as 2h or 3d, or an ISO time",
  due: "An ISO date or time",
  expires_at: "An ISO date or time",
  start_at: "Snoozes it for a span such as 2h, or until an ISO time",
  date: "An ISO date; today by default",
  text: "In plain words",
  claim_token: "From task_claim",
  limit: "20 by default",
};

/** Only what helps a model to choose a value. The operation checks patterns and bounds, and names what is wrong. */
function slim({ anyOf, ...own }: JsonSchema): JsonSchema {
  const options = anyOf?.map(slim) ?? [];
  const types = uniq(options.flatMap(({ type }) => type ?? []));
  const schema: JsonSchema = { ...(anyOf && { type: (types.length > 1 ? types : types[0]) as never }), ...own };
  return {
    ...pick(schema, ["type", "enum", "description", "required"]),
    ...(schema.items && { items: slim(schema.items as JsonSchema) }),
    ...(schema.properties && { properties: mapValues(schema.properties as Record<string, JsonSchema>, slim) }),
  };
}

/** The arguments that belong to the tool and not to its operation. */
function ownArguments({ long, effect }: AnyTool): Record<string, JsonSchema> {
  if (effect)
    return effect.endsWith("once") ? {} : { idempotency_key: { type: "string", description: "Makes a retry safe" } };
  if (!long) return {};
  return {
    field: { type: "string", enum: long, description: "Reads only this, uncut, in parts" },
    cursor: { type: "string" },
  };
}

export function listingOf(name: string, tool: AnyTool): Listing {
  const contract: Contract = operations[tool.operation];
  const { properties, required = [] } = inputSchemaOf(contract);
  const nameOf = (field: string): string => tool.names?.[field] ?? field;
  const taken = tool.takes.map((field) => [
    nameOf(field),
    { ...slim(properties[field] ?? {}), ...(DESCRIPTIONS[field] && { description: DESCRIPTIONS[field] }) },
  ]);
  const needed = (tool.needs ?? required).map(nameOf);
  return {
    name,
    description: tool.description ?? contract.summary,
    inputSchema: {
      type: "object",
      properties: { ...Object.fromEntries(taken), ...ownArguments(tool) },
      ...(needed.length > 0 && { required: needed }),
    },
    annotations: { ...ANNOTATIONS[tool.effect ?? "reads"], openWorldHint: false },
  };
}
