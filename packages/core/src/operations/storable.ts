import { MusterError } from "@muster/schema";
import { isPlainObject } from "es-toolkit";

export const DEEPEST = 64;

export function refuseDeepNesting(value: unknown, depth = 0): void {
  if (depth > DEEPEST) throw new MusterError("invalid", `The request is nested more than ${DEEPEST} levels deep.`);
  if (typeof value !== "object" || value === null) return;
  for (const item of Object.values(value)) if (typeof item !== "string") refuseDeepNesting(item, depth + 1);
}

/** Input with the characters replaced that Postgres cannot hold. */
export function storable(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed().replaceAll("\0", "\ufffd");
  if (Array.isArray(value)) return value.map(storable);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [storable(key), storable(item)]));
}
