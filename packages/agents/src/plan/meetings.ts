import { type Due, isWholeDay, MINUTE, toInstant } from "@muster/schema";
import { uniqBy } from "es-toolkit";
import { type Directory, directoryOf } from "../directory.ts";
import { type Minute, type Span, toMinute } from "./block.ts";
import type { CalendarEntry, PlanRequest } from "./request.ts";
import { expandAmong } from "./series.ts";
import { minuteAt, routineOf } from "./workday.ts";

export const BUSY = "Busy";

export function meetingTitle({ event, concealed }: CalendarEntry): string {
  return concealed ? BUSY : event.title || (event.out_of_office ? "Out of office" : BUSY);
}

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
  const events = calendar.map(({ event }) => event);
  const theirs = withoutOthersCopies(calendar, member.name).filter(
    (entry) => takesTime(entry) && isTheirs(entry, member.name, directory),
  );
  for (const entry of theirs) {
    const { event } = entry;
    const away = event.out_of_office ?? false;
    const title = meetingTitle(entry);
    const { occurrences, brokenRule } = expandAmong(
      events,
      event,
      from,
      to,
      event.start && isWholeDay(event.start) ? zone : settings.zone,
    );
    if (brokenRule) broken.push(title);
    meetings.push(
      ...occurrences.map(({ start, end }) => ({ start: minuteOf(start), end: minuteOf(end), title, away })),
    );
  }
  const timeOf = ({ start, end, away }: Meeting): string => `${start} ${end} ${away}`;
  const named = new Set(meetings.filter(({ title }) => title !== BUSY).map(timeOf));
  const distinct = uniqBy(meetings, ({ start, end, title }) => `${start} ${end} ${title}`).filter(
    (meeting) => meeting.title !== BUSY || !named.has(timeOf(meeting)),
  );
  return {
    meetings: distinct.filter(({ start, end }) => start < end).sort((a, b) => a.title.localeCompare(b.title, "en")),
    broken: broken.sort(),
  };
}

/** Where a meeting is in the member's own calendar, that says when it is. A colleague's copy may be older. */
function withoutOthersCopies(calendar: CalendarEntry[], name: string): CalendarEntry[] {
  const keyOf = ({ event }: CalendarEntry): string => `${event.source} ${event.id}`;
  const own = new Set(calendar.filter(({ added_by }) => added_by === name).map(keyOf));
  return calendar.filter((entry) => entry.added_by === name || !entry.concealed || !own.has(keyOf(entry)));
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
