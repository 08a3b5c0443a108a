import { addDays, type LocalDate } from "@muster/schema";
import { type Block, gapsIn, gridGapsIn, isWithin, type Minute, overlaps, type Span } from "./block.ts";
import type { Meeting } from "./meetings.ts";
import { type Routine, wholeDay, workingSpan } from "./workday.ts";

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
    return {
      type: "meeting",
      start: Math.max(start, shown.start),
      end: Math.min(end, shown.end),
      title,
      task_id: null,
    };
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
  return days.map((day) =>
    withBlocks(
      day,
      blocks.filter((block) => overlaps(block, day.hours)),
    ),
  );
}

export function workIn(day: Day): Block[] {
  return day.blocks.filter(({ type }) => type === "task");
}
