import { type CalendarListing, isZone, MusterError } from "@muster/schema";
import { attempt } from "es-toolkit";
import type { Draft, Setting } from "../draft.ts";
import { type Cutter, decode, type Intake } from "../intake.ts";
import { asLatin1, lineCounter, type Span } from "../text.ts";
import { readInstant } from "../times.ts";
import { type Calendar, eventDraft, eventId, isPrivate, type Series, todoDraft, uidOf } from "./event.ts";
import { components, Properties } from "./properties.ts";
import { zoneFinder } from "./zones.ts";

const RECORDS = "VEVENT|VTODO";

/** What the events of a part need from the rest of their file. */
interface Context {
  /** The calendar's own properties and its time zones. */
  frame: string;
  series: [uid: string, Series][];
  contents?: Contents;
}

export function read(intake: Intake): void {
  const text = intake.text(foldedBetweenCharacters(intake.delivery.bytes));
  const context: Context = intake.hints.calendar ? JSON.parse(intake.hints.calendar) : contextOf(text);
  const calendar = calendarOf(context, intake);
  intake.reading.listing =
    context.contents && listingOf(context.contents, new Properties(context.frame), calendar, intake.fileName);
  const lineAt = lineCounter(text, intake.firstLine);
  for (const span of components(text, RECORDS)) {
    const place = { line: lineAt(span.start), raw: text.slice(span.start, span.end) };
    intake.take(place, () => [draftOf(text, span, calendar)]);
  }
  if (intake.isEmpty) intake.warn("The calendar has no events.");
}

/** A reply or a counter-proposal changes nobody's calendar. */
export function invitationDrafts(text: string, setting: Setting): Draft[] {
  if (/^METHOD:(REPLY|COUNTER|DECLINECOUNTER|REFRESH)/im.test(text)) return [];
  const calendar = calendarOf(contextOf(text), setting);
  return Array.from(components(text, "VEVENT"), (span) => draftOf(text, span, calendar));
}

export function cutter(file: Uint8Array): Cutter {
  const context = contextOf(decode(file));
  const all = new Map(context.series);
  return {
    starts: (text) => components(text, RECORDS).map(({ start }) => start),
    hints(part) {
      const uids = new Set(eventsIn(decode(part.bytes)).map(uidOf));
      const series = [...uids].filter((uid) => all.has(uid)).map((uid) => [uid, all.get(uid)]);
      return {
        calendar: JSON.stringify({ frame: context.frame, series, contents: part.first ? context.contents : undefined }),
      };
    },
  };
}

/** Lines are folded by their length in bytes, which may be in the middle of a character. */
function foldedBetweenCharacters(bytes: Uint8Array): Uint8Array {
  return Buffer.from(asLatin1(bytes).replace(/(\r?\n[ \t])([\x80-\xBF]+)/g, "$2$1"), "latin1");
}

function draftOf(text: string, span: Span & { whole: boolean }, calendar: Calendar): Draft {
  if (!span.whole) throw new MusterError("invalid", "The event is cut short: it has no END line.");
  const component = text.slice(span.start, span.end);
  return (/^BEGIN:VTODO/i.test(component) ? todoDraft : eventDraft)(new Properties(component), calendar);
}

function eventsIn(text: string): IteratorObject<Properties> {
  return components(text, "VEVENT").map(({ start, end }) => new Properties(text.slice(start, end)));
}

function contextOf(text: string): Context {
  const series = new Map<string, Series>();
  const events = [...eventsIn(text)];
  for (const event of events) {
    const changed = event.lines("RECURRENCE-ID");
    if (changed.length === 0 && !isPrivate(event)) continue;
    const known = series.get(uidOf(event)) ?? { changed: [], private: false };
    known.changed.push(...changed.slice(0, 1));
    known.private ||= changed.length === 0;
    series.set(uidOf(event), known);
  }
  const own = ["METHOD", "X-WR-CALNAME", "X-WR-RELCALID", "X-WR-TIMEZONE", "X-CLIPSTART", "X-CLIPEND"].map(
    (name) => new RegExp(`^${name}[:;].*`, "im").exec(text)?.[0],
  );
  const zones = components(text, "VTIMEZONE").map(({ start, end }) => text.slice(start, end));
  return {
    frame: ["BEGIN:VCALENDAR", ...own, ...new Set(zones)].join("\n"),
    series: [...series],
    contents: contentsOf(text, events),
  };
}

function calendarOf({ frame, series }: Context, setting: Setting): Calendar {
  const own = new Properties(frame);
  const zone = own.text("X-WR-TIMEZONE");
  return {
    zone: isZone(zone) ? zone : setting.zone,
    warn: setting.warn,
    findZone: zoneFinder(frame, setting),
    series: new Map(series),
    name: own.text("X-WR-CALNAME"),
    cancels: own.word("METHOD") === "CANCEL",
  };
}

/** Of a whole file, what tells which events it holds. It travels with the file's first part. */
interface Contents {
  /** The lines that identify each event. */
  events: string[];
  /** The latest DTSTAMP, as written. */
  stamp?: string;
}

/** Nothing for a file that is cut short, whose missing events were not removed. */
function contentsOf(text: string, events: Properties[]): Contents | undefined {
  if (!/END:VCALENDAR\s*$/i.test(text.slice(-1000))) return undefined;
  const namesOf = (event: Properties): string[] =>
    event.lines("RECURRENCE-ID").length ? ["UID", "RECURRENCE-ID", "DTSTART"] : ["UID"];
  const stamps = events.flatMap((event) => /\d{8}T\d{6}Z?$/.exec(event.lines("DTSTAMP")[0] ?? "")?.[0] ?? []);
  const linesOf = (event: Properties): string[] => namesOf(event).flatMap((name) => event.lines(name).slice(0, 1));
  return { events: events.filter(uidOf).map((event) => linesOf(event).join("\n")), stamp: stamps.sort().at(-1) };
}

/** Nothing for an invitation or a cancellation, which tells of one meeting and not of a calendar. */
function listingOf(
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
