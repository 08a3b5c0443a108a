import { Temporal } from "temporal-polyfill";
import { MusterError } from "./errors.ts";

/** UTC as `Date.toISOString` writes it, so that instants compare and sort as strings. */
export type Instant = string;
/** `YYYY-MM-DD`, in no zone. */
export type LocalDate = string;
/** A whole day or an exact time. */
export type Due = LocalDate | Instant;

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const weekdays = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export function toInstant(milliseconds: number): Instant {
  return new Date(milliseconds).toISOString();
}

export function after(instant: Instant, milliseconds: number): Instant {
  return toInstant(Date.parse(instant) + milliseconds);
}

export function addDays(date: LocalDate, days: number): LocalDate {
  return after(date, days * DAY).slice(0, 10);
}

export function isWholeDay(due: Due): boolean {
  return due.length === 10;
}

export function localDate(time: Due, zone: string): LocalDate {
  return isWholeDay(time) ? time : Temporal.Instant.from(time).toZonedDateTimeISO(zone).toPlainDate().toString();
}

/** The instant at which clocks in `zone` show `wallTime`, a date with or without a time of day. */
export function atWallTime(wallTime: string, zone: string): Instant {
  return toInstant(Temporal.PlainDateTime.from(wallTime).toZonedDateTime(zone).epochMilliseconds);
}

/** A whole day is due until it ends. */
export function dueInstant(due: Due, zone: string): Instant {
  return isWholeDay(due) ? after(atWallTime(addDays(due, 1), zone), -1) : due;
}

export function isZone(zone: string): boolean {
  try {
    Temporal.Now.zonedDateTimeISO(zone);
    return true;
  } catch {
    return false;
  }
}

/** An ISO 8601 date or time that a user gave as `what`. With no offset it is in `zone`. */
export function readInstant(text: string, zone: string, what: string): Instant {
  try {
    const hasOffset = /[T ].*(?:Z|[+-]\d\d(?::?\d\d)?)$/i.test(text);
    return hasOffset ? toInstant(Temporal.Instant.from(text).epochMilliseconds) : atWallTime(text, zone);
  } catch {
    throw new MusterError(
      "invalid",
      `${what}: "${text}" is not a date such as 2027-01-08 or a time such as 2027-01-08T09:00.`,
    );
  }
}

/**
 * The milliseconds to wait after so many failures in a row. The wait doubles from `first` up to `longest`, less up to a
 * quarter at random, and is never shorter than the other side has `asked` for.
 */
export function backOff(failures: number, { first = 1000, longest = 10 * MINUTE, asked = 0 } = {}): number {
  return Math.round(Math.max(asked, Math.min(first * 2 ** (failures - 1), longest) * (1 - Math.random() / 4)));
}
