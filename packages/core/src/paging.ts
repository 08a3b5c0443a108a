import { MusterError } from "@muster/schema";
import type { Page } from "@muster/schema/operations/contract";
import { z } from "zod";

/** Makes a page of rows that were fetched with `limit + 1`, the last only to learn that there are more. */
export function pageFrom<Row>(rows: Row[], limit: number, cursorOf: (row: Row) => string | number): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: last && rows.length > limit ? String(cursorOf(last)) : null };
}

export function onePage<Item>(items: Item[]): Page<Item> {
  return { items, next_cursor: null };
}

export function readCursor<Value>(cursor: unknown, shape: z.ZodType<Value>): Value {
  const parsed = shape.safeParse(cursor);
  if (!parsed.success) throw new MusterError("invalid", "cursor: is not one that this list gave out.");
  return parsed.data;
}

export function readNumberCursor(cursor: string | undefined, start: number): number {
  return cursor ? readCursor(Number(cursor), z.int().min(0)) : start;
}
