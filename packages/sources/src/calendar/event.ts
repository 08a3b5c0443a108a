import { addDays, after, DAY, type Due, isWholeDay, localDate, MusterError } from "@muster/schema";
import ICAL from "ical.js";
import { type Draft, digest, type Setting } from "../draft.ts";
import { facts, paragraphs } from "../text.ts";
import { readTime } from "../times.ts";
import { busyOnly } from "./busy.ts";
import { type Properties, type Property, parseProperty } from "./properties.ts";
import type { ZoneFinder } from "./zones.ts";

/** What an event needs to know of the others with its UID. */
export interface Series {
  /** The RECURRENCE-ID lines of the occurrences that were changed. */
  changed: string[];
  private: boolean;
}

export interface Calendar extends Setting {
  findZone: ZoneFinder;
  series: Map<string, Series>;
  /** Google names a calendar by its owner's address. */
  name: string;
  cancels: boolean;
}

/** A date or a time as written, and its zone. */
interface Moment {
  wall: string;
  zone: string;
}

export function isPrivate(event: Properties): boolean {
  return event.lines("CLASS").some((line) => /:(PRIVATE|CONFIDENTIAL)$/i.test(line));
}

/** Read without the parser, so that finding a file's series cannot fail. */
export function uidOf(event: Properties): string {
  const [line = ""] = event.lines("UID");
  return line.replace(/^[^:]*:/, "").trim();
}

export function eventDraft(event: Properties, calendar: Calendar): Draft {
  const [start] = moments(event.first("DTSTART"), calendar);
  if (!start) throw new MusterError("invalid", "The event has no readable DTSTART.");
  const uid = uidOf(event) || digest(event.text("SUMMARY") + start.wall);
  const [replaced] = moments(event.first("RECURRENCE-ID"), calendar, start.zone);

  const series = calendar.series.get(uid);
  const guests = event.all("ATTENDEE");
  const declined = guests.filter(({ parameters }) => parameters.partstat === "DECLINED").map(addressOf);
  const off =
    calendar.cancels || event.word("STATUS") === "CANCELLED" || declined.includes(calendar.name.toLowerCase());
  const draft: Draft = {
    source: "calendar",
    id: idOf(uid, replaced),
    kind: "event",
    title: event.text("SUMMARY") || "(no title)",
    body: paragraphs(event.text("DESCRIPTION"), facts({ Location: event.text("LOCATION") })),
    at: moments(event.first("LAST-MODIFIED"), calendar, "UTC").map(timeOf)[0],
    state: off ? "dismissed" : "open",
    author: event.all("ORGANIZER").map(addressOf)[0],
    url: event.text("URL"),
    labels: event.word("STATUS") === "TENTATIVE" ? ["tentative"] : [],
    start: timeOf(start),
    end: endOf(event, start, calendar),
    attendees: guests.map(addressOf),
    declined,
    personal: true,
    onwards: /^THISANDFUTURE$/i.test(String(event.first("RECURRENCE-ID")?.parameters.range)),
    ...availability(event),
    ...(replaced ? {} : repetition(event, start, series?.changed ?? [], calendar)),
  };
  return isPrivate(event) || series?.private ? busyOnly(draft) : draft;
}

function idOf(uid: string, replaced: Moment | undefined): string {
  return replaced ? `${uid}/${timeOf(replaced)}` : uid;
}

/** The id that `eventDraft` gives an event that has a UID. It needs no more than the UID, RECURRENCE-ID and DTSTART. */
export function eventId(event: Properties, calendar: Calendar): string {
  const changed = event.first("RECURRENCE-ID");
  const zone = changed && moments(event.first("DTSTART"), calendar)[0]?.zone;
  return idOf(uidOf(event), moments(changed, calendar, zone)[0]);
}

/** A reminder, which some programs keep among their events. */
export function todoDraft(todo: Properties, calendar: Calendar): Draft {
  return {
    source: "calendar",
    id: uidOf(todo) || digest(todo.text("SUMMARY")),
    kind: "issue",
    title: todo.text("SUMMARY"),
    body: todo.text("DESCRIPTION"),
    at: moments(todo.first("LAST-MODIFIED"), calendar, "UTC").map(timeOf)[0],
    state: { COMPLETED: "done", CANCELLED: "dismissed", "IN-PROCESS": "in_progress" }[todo.word("STATUS")],
    due: moments(todo.first("DUE"), calendar).map(timeOf)[0],
    private: true,
  };
}

function moments(property: Property | undefined, calendar: Calendar, floating = calendar.zone): Moment[] {
  return (property?.values ?? []).filter(Boolean).map((value) => {
    // A period counts from its start, and a date that lacks VALUE=DATE is parsed with an empty time.
    const written = String(Array.isArray(value) ? value[0] : value).replace(/T:*Z?$/, "");
    const wall = written.replace(/:?Z?$/, "");
    const name = property?.parameters.tzid;
    if (written.endsWith("Z")) return { wall, zone: "UTC" };
    const isZoned = typeof name === "string" && !isWholeDay(wall);
    return { wall, zone: isZoned ? calendar.findZone(name, wall.slice(0, 4)) : floating };
  });
}

function timeOf({ wall, zone }: Moment): Due {
  return readTime(zone === "UTC" && !isWholeDay(wall) ? `${wall}Z` : wall, zone);
}

function addressOf({ values, parameters }: Property): string {
  return String(parameters.email ?? values[0])
    .replace(/^mailto:/i, "")
    .toLowerCase();
}

function endOf(event: Properties, start: Moment, calendar: Calendar): Due {
  const begins = timeOf(start);
  const [written] = moments(event.first("DTEND"), calendar, start.zone).map(timeOf);
  const duration = event.text("DURATION");
  const length = duration ? ICAL.Duration.fromString(duration).toSeconds() * 1000 : 0;
  if (!isWholeDay(begins)) return written ?? after(begins, length);
  return written && written > begins ? written : addDays(begins, Math.max(1, Math.round(length / DAY)));
}

function availability(event: Properties): Draft {
  const shown = event.word("X-MICROSOFT-CDO-BUSYSTATUS");
  const free = shown !== "OOF" && (shown === "FREE" || event.word("TRANSP") === "TRANSPARENT");
  return {
    free,
    out_of_office: shown === "OOF" || (!free && /^(out of (the )?office|ooo)$/i.test(event.text("SUMMARY"))),
  };
}

function repetition(event: Properties, start: Moment, changed: string[], calendar: Calendar): Draft {
  const rule = event.lines("RRULE")[0]?.replace(/^[^:]*:|;$/g, "");
  const startsOf = (properties: Property[]): Due[] =>
    properties.flatMap((property) => moments(property, calendar, start.zone)).map((moment) => asStart(moment, start));
  const also = startsOf(event.all("RDATE"));
  if (!rule && also.length === 0 && changed.length === 0) return {};
  const except = startsOf([...event.all("EXDATE"), ...changed.map(parseProperty)]);
  return { recurrence: rule, timezone: isWholeDay(start.wall) ? undefined : start.zone, except, also };
}

/** Programs name an occurrence of a timed event by its date, and one of an all-day event by its midnight. */
function asStart(moment: Moment, start: Moment): Due {
  if (isWholeDay(moment.wall)) return timeOf({ wall: moment.wall + start.wall.slice(10), zone: start.zone });
  if (!isWholeDay(start.wall)) return timeOf(moment);
  // Midnight written in UTC lies within half a day of its date.
  return moment.zone === "UTC" ? localDate(after(timeOf(moment), DAY / 2), "UTC") : moment.wall.slice(0, 10);
}
