import { DAY, type Delivery, type Instant, MINUTE, type Signal } from "@muster/schema";
import { deliveryOfSignal } from "@muster/sources";

/** How far back a first poll reads talk and finished work. Older requests would make no task. */
export const LOOK_BACK = 14 * DAY;
/** Each poll reads a little of the last one's span again, since a service's search lags behind its writes. */
export const OVERLAP = 5 * MINUTE;

/** What a poller is given. It never sees the store. */
export interface Poll<Settings, Cursor> {
  name: string;
  settings: Settings;
  secret: string;
  /** That of the last page that was stored. */
  cursor: Cursor | undefined;
  now: Instant;
  zone: string;
  signal: AbortSignal;
}

/** A delivery, and about how many records it holds. */
export type Part = Delivery & { records: number };

/** Its parts and its cursor are committed together. */
export interface Page<Cursor> {
  parts: Part[];
  cursor: Cursor;
  /** Old material, which like all of a first poll gives way to other work and notifies nobody. */
  imported?: boolean;
  /** What the service calls the member whose work this is. */
  alias?: string;
}

export function jsonParts(name: string, records: unknown[], hints: Record<string, string> = {}): Part[] {
  if (!records.length) return [];
  const bytes = Buffer.from(JSON.stringify(records));
  return [{ name, bytes, hints: { format: "json", ...hints }, records: records.length }];
}

export function signalPart(signal: Signal): Part {
  return { ...deliveryOfSignal(signal), records: 1 };
}

/** What a cursor keeps of a thing, in order to close it once it can no longer be fetched. */
export type Stub = Pick<Signal, "source" | "id" | "kind" | "title" | "url" | "private" | "personal">;

export function removalPart(remains: Stub, at: Instant): Part {
  return signalPart({ ...remains, body: "It is no longer at its source.", at, state: "dismissed" });
}

/** The names in a setting such as `SHOP, OPS`. */
export function namesIn(list = ""): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}
