import { type Due, isWholeDay, MINUTE, type Signal, toInstant } from "@muster/schema";
import { uniqBy } from "es-toolkit";
import { type Directory, directoryOf } from "../directory.ts";
import { type Minute, type Span, toMinute } from "./block.ts";
import { expand } from "./occurrences.ts";
import type { CalendarEntry, PlanRequest } from "./request.ts";
import { minuteAt, routineOf } from "./workday.ts";

export interface Meeting extends Span {
  title: string;
  away: boolean;
}

export interface Diary {
  meetings: Meeting[];
  /** Titles of the events whose recurrence could not be followed. */
  broken: string[];
}

/** What takes up the member's time within `span`. An event that is in two calendars counts once. */
export function diaryOf({ member, members, settings, calendar }: PlanRequest, span: Span): Diary {
  const { zone } = routineOf(member, settings);
  const directory = directoryOf(members);
  const [from, to] = [toInstant(span.start * MINUTE), toInstant(span.end * MINUTE)];
  const minuteOf = (time: Due): Minute => (isWholeDay(time) ? minuteAt(time, "00:00", zone) : toMinute(time));
  const meetings: Meeting[] = [];
  const broken: string[] = [];
  for (const { event } of calendar.filter((entry) => takesTime(entry) && isTheirs(entry, member.name, directory))) {
    const away = event.out_of_office ?? false;
    const title = event.title || (away ? "Out of office" : "Busy");
    const { occurrences, brokenRule } = expand(
      event.recurrence ? withoutReplaced(event, calendar) : event,
      from,
      to,
      event.start && isWholeDay(event.start) ? zone : settings.zone,
    );
    if (brokenRule) broken.push(title);
    meetings.push(
      ...occurrences.map(({ start, end }) => ({ start: minuteOf(start), end: minuteOf(end), title, away })),
    );
  }
  const distinct = uniqBy(meetings, ({ start, end, title }) => `${start} ${end} ${title}`);
  return {
    meetings: distinct.filter(({ start, end }) => start < end).sort((a, b) => a.title.localeCompare(b.title, "en")),
    broken: broken.sort(),
  };
}

/** A moved or cancelled occurrence is an event of its own, `SERIES/START`, which may arrive apart from its series. */
function withoutReplaced(series: Signal, calendar: CalendarEntry[]): Signal {
  const replaced = calendar
    .filter(({ event }) => event.source === series.source && event.id.startsWith(`${series.id}/`))
    .map(({ event }) => event.id.slice(series.id.length + 1))
    .filter((start) => /^\d{4}-\d\d-\d\d(?:T[\d:.]{12}Z)?$/.test(start));
  return { ...series, except: [...(series.except ?? []), ...replaced] };
}

function takesTime({ event }: CalendarEntry): boolean {
  return event.state !== "dismissed" && (event.out_of_office === true || !event.free);
}

function isTheirs({ event, added_by }: CalendarEntry, name: string, directory: Directory): boolean {
  const attendees = (event.attendees ?? []).map(directory);
  const author = event.author && directory(event.author);
  if (event.declined?.some((person) => directory(person) === name)) return false;
  // Colleagues are invited to an absence so that they know of it.
  if (event.out_of_office && author) return author === name;
  if (author === name || attendees.includes(name)) return true;
  if (added_by === name && (event.personal || !attendees.some(Boolean))) return true;
  const belongsToAdder = event.personal && added_by !== null;
  return attendees.length === 0 && !event.author && !belongsToAdder;
}
