import type { JournalEvent } from "@muster/schema";
import { dateAndTime, oneLine, paint, screenWidth } from "./text.ts";
import { fit } from "./width.ts";

const LONGEST_VALUE = 80;

function brief(value: unknown): string {
  return fit(oneLine(typeof value === "string" ? value : JSON.stringify(value)).slice(0, 1000), LONGEST_VALUE);
}

function details({ changes, ...rest }: JournalEvent["data"]): string {
  const changed = Object.entries((changes ?? {}) as Record<string, { from: unknown; to: unknown }>);
  return [
    ...changed.map(([field, { from = null, to = null }]) => `${field}: ${brief(from)} → ${brief(to)}`),
    ...Object.entries(rest).flatMap(([field, value]) => (value === null ? [] : `${field}: ${brief(value)}`)),
  ].join(", ");
}

/** Its columns have fixed widths, since a follower prints one event at a time. */
export function eventLine(event: JournalEvent, zone: string): string {
  const line = [
    paint("dim", `${String(event.position).padStart(5)}  ${dateAndTime(event.at, zone)}`),
    event.type.padEnd(18),
    paint("cyan", (event.task_id ?? "").padEnd(7)),
    oneLine(`${event.actor ?? "Muster"} (${event.interface})`).padEnd(14),
    paint("dim", oneLine(details(event.data))),
  ].join("  ");
  return fit(line.trimEnd(), screenWidth());
}
