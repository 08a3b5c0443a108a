import { addDays, type Due, isWholeDay, type LocalDate, MINUTE, toInstant } from "@muster/schema";
import { uniqBy } from "es-toolkit";
import { type Directory, directoryOf } from "../directory.ts";
import { type Block, gapsIn, gridGapsIn, isWithin, type Minute, overlaps, type Span, toMinute } from "./block.ts";
import { expandAmong } from "./occurrences.ts";
import type { CalendarEntry, PlanRequest } from "./request.ts";
import { minuteAt, type Routine, routineOf, wholeDay, workingSpan } from "./workday.ts";

export interface Day {
  date: LocalDate;
  zone: string;
  hours: Span;
  /** What is left of the hours. */
  ahead: Span;
  /** Why the day has no work at all. */
  off: "no working day" | "out of office" | null;
  blocks: Block[];
}

export function datesBetween(first: LocalDate, last: LocalDate): LocalDate[] {
  const dates: LocalDate[] = [];
  for (let date = first; date <= last; date = addDays(date, 1)) dates.push(date);
  return dates;
}

/** A day that holds only its meetings. */
export function dayOf(date: LocalDate, routine: Routine, meetings: Meeting[], now: Minute): Day {
  const hours = workingSpan(date, routine);
  const whole = wholeDay(date, routine.zone);
  const todays = meetings.filter((meeting) => overlaps(meeting, whole));
  const blocks = todays.map(({ start, end, title }): Block => {
    const shown = start <= whole.start && end >= whole.end ? hours : whole;
    const span = { start: Math.max(start, shown.start), end: Math.min(end, shown.end) };
    return { type: "meeting", ...span, title, task_id: null };
  });
  const absences = todays.filter(({ away }) => away);
  const away = gapsIn(hours, absences).length === 0 ? "out of office" : null;
  return {
    date,
    zone: routine.zone,
    hours,
    ahead: { start: Math.max(hours.start, now), end: hours.end },
    off: hours.start >= hours.end ? "no working day" : away,
    blocks: blocks.filter(({ start, end }) => start < end),
  };
}

export function freeTime(day: Day): Span[] {
  return gridGapsIn(day.ahead, day.blocks);
}

export function isFree(span: Span, day: Day): boolean {
  return isWithin(span, day.ahead) && !day.blocks.some((block) => overlaps(block, span));
}

export function withBlocks(day: Day, blocks: Block[]): Day {
  return { ...day, blocks: [...day.blocks, ...blocks] };
}

/** Gives each block to the day in whose hours it lies. */
export function book(days: Day[], blocks: Block[]): Day[] {
  const blocksOf = ({ hours }: Day): Block[] => blocks.filter((block) => overlaps(block, hours));
  return days.map((day) => withBlocks(day, blocksOf(day)));
}

export function workIn(day: Day): Block[] {
  return day.blocks.filter(({ type }) => type === "task");
}

export const BUSY = "Busy";

export function meetingTitle({ event, concealed }: CalendarEntry): string {
  return concealed ? BUSY : event.title || (event.out_of_office ? "Out of office" : BUSY);
}

interface Meeting extends Span {
  title: string;
  away: boolean;
}

interface MemberCalendar {
  meetings: Meeting[];
  /** Titles of the events whose recurrence could not be followed. */
  broken: string[];
}

/** What takes up the member's time within `span`. An event that is in two calendars counts once. */
export function calendarOf({ member, members, settings, calendar }: PlanRequest, span: Span): MemberCalendar {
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
    const eventZone = event.start && isWholeDay(event.start) ? zone : settings.zone;
    const { occurrences, brokenRule } = expandAmong(events, event, from, to, eventZone);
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
