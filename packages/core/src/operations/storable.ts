import { MusterError } from "@muster/schema";
import { isPlainObject } from "es-toolkit";

export const DEEPEST = 64;

/** Input with the characters replaced that Postgres cannot hold. */
export function storable(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return value.toWellFormed().replaceAll("\0", "\ufffd");
  if (depth > DEEPEST) throw new MusterError("invalid", `The request is nested more than ${DEEPEST} levels deep.`);
  if (Array.isArray(value)) return value.map((item) => storable(item, depth + 1));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [storable(key), storable(item, depth + 1)]));
}
