import type { Due, Instant, LocalDate, Member, TeamSettings, WorkingHours } from "@muster/schema";
import { addDays, atWallTime, isWholeDay, localDate, MINUTE } from "@muster/schema";
import { memoize } from "es-toolkit";
import { LRUCache } from "lru-cache";
import { type Minute, type Span, toMinute } from "./block.ts";

/** When and where a member works. */
export interface Routine extends WorkingHours {
  zone: string;
}

export function routineOf(member: Member, settings: TeamSettings): Routine {
  return { ...(member.hours ?? settings.hours), zone: member.zone ?? settings.zone };
}

const wallMinutes = new LRUCache<string, Minute>({ max: 5000 });

/** The minute at which clocks in `zone` show `time` on `date`. */
export function minuteAt(date: LocalDate, time: string, zone: string): Minute {
  const key = `${date} ${time} ${zone}`;
  const minute = wallMinutes.get(key) ?? toMinute(atWallTime(`${date}T${time}`, zone));
  wallMinutes.set(key, minute);
  return minute;
}

export function wholeDay(date: LocalDate, zone: string): Span {
  return { start: minuteAt(date, "00:00", zone), end: minuteAt(addDays(date, 1), "00:00", zone) };
}

export function isWorkingDay(date: LocalDate, { days }: Routine): boolean {
  return days.includes(new Date(date).getUTCDay() || 7);
}

/** Empty on a day off. */
export function workingSpan(date: LocalDate, routine: Routine): Span {
  const start = minuteAt(date, routine.start, routine.zone);
  return { start, end: isWorkingDay(date, routine) ? minuteAt(date, routine.end, routine.zone) : start };
}

/** Today, or the next working day once today's hours are over. */
export function planningDate(member: Member, settings: TeamSettings, now: Instant): LocalDate {
  const routine = routineOf(member, settings);
  let date = localDate(now, routine.zone);
  while (!isWorkingDay(date, routine) || workingSpan(date, routine).end <= toMinute(now)) date = addDays(date, 1);
  return date;
}

const NAMED = 3;
const DATE = { weekday: "short", day: "numeric", month: "short" } as const;
const TIME = { hour: "2-digit", minute: "2-digit" } as const;
const dates = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...DATE });
const clocks = memoize((timeZone: string) => new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" }));
const moments = memoize((timeZone: string) => new Intl.DateTimeFormat("en-GB", { timeZone, ...DATE, ...TIME }));

export function clockTime(minute: Minute, zone: string): string {
  return clocks(zone).format(minute * MINUTE);
}

export function dayOrMoment(time: Due, zone: string): string {
  return isWholeDay(time) ? dates.format(new Date(time)) : moments(zone).format(toMinute(time) * MINUTE);
}

export function duration(minutes: number): string {
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  return [hours > 0 && `${hours} h`, rest > 0 && `${rest} min`].filter(Boolean).join(" ");
}

/** "MU-1, MU-2, MU-3 and 4 more" */
export function listed(names: string[]): string {
  const parts = names.length > NAMED + 1 ? [...names.slice(0, NAMED), `${names.length - NAMED} more`] : names;
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : parts.join("");
}
