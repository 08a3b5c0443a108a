import {
  addDays,
  after,
  DAY,
  type Due,
  HOUR,
  type Instant,
  isWholeDay,
  type LocalDate,
  localDate,
  MINUTE,
  readInstant,
  weekdays,
} from "@muster/schema";
import type { Context } from "../runtime/context.ts";
import { loadSettings } from "../team.ts";

const UNITS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const NEAR_DAYS: Record<string, number> = { yesterday: -1, today: 0, tomorrow: 1 };

export type Direction = "forward" | "back";

export interface Clock {
  now: Instant;
  zone: string;
}

export async function teamClock(context: Context): Promise<Clock> {
  return { now: context.now, zone: (await loadSettings(context)).zone };
}

/** The date that a text gives or names, if it is a whole day. */
export function readDay(text: string, { now, zone }: Clock, direction: Direction = "forward"): LocalDate | undefined {
  const [name, today] = [text.toLowerCase(), localDate(now, zone)];
  if (Object.hasOwn(NEAR_DAYS, name)) return addDays(today, NEAR_DAYS[name] as number);
  const weekday = weekdays.findIndex((day) => day.toLowerCase() === name) + 1;
  if (!weekday) return isWholeDay(text) ? text : undefined;
  const ahead = (weekday - new Date(today).getUTCDay() + 7) % 7;
  return addDays(today, direction === "back" && ahead ? ahead - 7 : ahead);
}

/** The instant that a `timeOrSpan` means. A day means its start. */
export function readTime(text: string, clock: Clock, direction: Direction = "forward"): Instant {
  const day = readDay(text, clock, direction);
  const unit = UNITS[text.slice(-1)];
  if (day || !unit) return readInstant(day ?? text, clock.zone, "time");
  return after(clock.now, Number.parseInt(text, 10) * unit * (direction === "back" ? -1 : 1));
}

/** As a deadline, a day lasts to its end. */
export function readDue(text: string, clock: Clock): Due {
  return readDay(text, clock) ?? readTime(text, clock);
}
