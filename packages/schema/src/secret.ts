import { isPlainObject, mapValues } from "es-toolkit";
import { z } from "zod";

const secrets = z.registry<{ secret: true }>();

/** Marks a field of an answer that is shown once and stored nowhere. The answer to a retry has null in its place. */
export function secret<Field extends z.ZodType>(field: Field): Field {
  const marked = field.clone();
  secrets.add(marked, { secret: true });
  return marked;
}

export function isSecret(schema: z.core.$ZodType): boolean {
  return secrets.get(schema) !== undefined;
}

/** The value, with null wherever its schema has a secret. */
export function withoutSecrets(schema: z.core.$ZodType | undefined, value: unknown): unknown {
  if (!schema || value === null || value === undefined) return value;
  if (isSecret(schema)) return null;
  const definition = (schema as z.core.$ZodTypes)._zod.def;
  if ("innerType" in definition) return withoutSecrets(definition.innerType, value);
  if (definition.type === "union")
    return definition.options.reduce((rest, option) => withoutSecrets(option, rest), value as unknown);
  if (definition.type === "array" && Array.isArray(value)) {
    return value.map((item) => withoutSecrets(definition.element, item));
  }
  if (definition.type !== "object" || !isPlainObject(value)) return value;
  return mapValues(value, (field, name) => withoutSecrets(definition.shape[name as string], field));
}
