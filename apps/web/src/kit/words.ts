import { DAY, type Due, HOUR, type Instant, isWholeDay, type LocalDate, localDate, MINUTE } from "@muster/schema";
import { memoize, upperFirst } from "es-toolkit";
import { me, now } from "../api/session.ts";

const clockIn = memoize((timeZone: string) => new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" }));

const dateStyles = {
  weekday: { weekday: "short" },
  short: { day: "numeric", month: "short" },
  dated: { day: "numeric", month: "short", year: "numeric" },
  long: { weekday: "long", day: "numeric", month: "long" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;
type DateStyle = keyof typeof dateStyles;

const calendarOf = memoize(
  (style: DateStyle) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...dateStyles[style] }),
);

/** `in_progress` as `In progress`. */
export function inWords(name: string): string {
  return upperFirst(name.replaceAll("_", " "));
}

export function today(): LocalDate {
  return localDate(now(), me().zone);
}

export function clockTime(instant: Instant, zone = me().zone): string {
  return clockIn(zone).format(Date.parse(instant));
}

export function dateIn(style: DateStyle, date: LocalDate): string {
  return calendarOf(style).format(Date.parse(date));
}

/** The shortest name that cannot be mistaken. */
export function dayName(time: Due): string {
  const [date, from] = [localDate(time, me().zone), today()];
  const days = (Date.parse(date) - Date.parse(from)) / DAY;
  const near = ["Yesterday", "Today", "Tomorrow"][days + 1];
  if (near) return near;
  if (days > 0 && days < 7) return dateIn("weekday", date);
  return dateIn(date.slice(0, 4) === from.slice(0, 4) ? "short" : "dated", date);
}

export function dayAndTime(time: Due): string {
  return isWholeDay(time) ? dayName(time) : `${dayName(time)} ${clockTime(time)}`;
}

export function ago(instant: Instant): string {
  const age = Date.parse(now()) - Date.parse(instant);
  if (age < -MINUTE || age >= 7 * DAY) return dayName(instant);
  if (age >= DAY) return `${Math.floor(age / DAY)}d ago`;
  if (age < MINUTE) return "just now";
  return age < HOUR ? `${Math.floor(age / MINUTE)}m ago` : `${Math.floor(age / HOUR)}h ago`;
}

export function hoursAndMinutes(minutes: number): string {
  const parts = [minutes >= 60 && `${Math.floor(minutes / 60)}h`, minutes % 60 > 0 && `${minutes % 60}m`];
  return parts.filter(Boolean).join(" ") || "0m";
}

export function elapsed(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 2 * MINUTE) return `${(milliseconds / 1000).toFixed(1)} s`;
  return hoursAndMinutes(Math.round(milliseconds / MINUTE));
}
