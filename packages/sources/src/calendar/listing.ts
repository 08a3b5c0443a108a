import type { CalendarListing } from "@muster/schema";
import { attempt } from "es-toolkit";
import { readInstant } from "../times.ts";
import { type Calendar, eventId, uidOf } from "./event.ts";
import { Properties } from "./properties.ts";

/** Of a whole file, what tells which events it holds. It travels with the file's first part. */
export interface Contents {
  /** The lines that identify each event. */
  events: string[];
  /** The latest DTSTAMP, as written. */
  stamp?: string;
}

/** Nothing for a file that is cut short, whose missing events were not removed. */
export function contentsOf(text: string, events: Properties[]): Contents | undefined {
  if (!/END:VCALENDAR\s*$/i.test(text.slice(-1000))) return undefined;
  const namesOf = (event: Properties): string[] =>
    event.lines("RECURRENCE-ID").length ? ["UID", "RECURRENCE-ID", "DTSTART"] : ["UID"];
  const stamps = events.flatMap((event) => /\d{8}T\d{6}Z?$/.exec(event.lines("DTSTAMP")[0] ?? "")?.[0] ?? []);
  return {
    events: events.filter(uidOf).map((event) =>
      namesOf(event)
        .flatMap((name) => event.lines(name).slice(0, 1))
        .join("\n"),
    ),
    stamp: stamps.sort().at(-1),
  };
}

/** Nothing for an invitation or a cancellation, which tells of one meeting and not of a calendar. */
export function listingOf(
  { events, stamp }: Contents,
  own: Properties,
  calendar: Calendar,
  file: string,
): CalendarListing | undefined {
  if (!["", "PUBLISH"].includes(own.word("METHOD"))) return undefined;
  const [, listing] = attempt((): CalendarListing => {
    const timeIn = (written: string | undefined): string | undefined =>
      written ? readInstant(written, "UTC") : undefined;
    const id = own.text("X-WR-RELCALID");
    return {
      // A browser numbers the files that it saves, and people date them.
      name: id || calendar.name || file.replace(/\P{L}/gu, "").toLowerCase(),
      unique: id !== "" || calendar.name.includes("@"),
      ids: events.map((lines) => eventId(new Properties(lines), calendar)),
      exported_at: timeIn(stamp),
      // Outlook exports a range of days.
      from: timeIn(own.text("X-CLIPSTART")),
      to: timeIn(own.text("X-CLIPEND")),
    };
  });
  return listing ?? undefined;
}
