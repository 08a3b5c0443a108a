// The stretch of time that some words mean, such as "friday", "last week", "7d" or "March".
import { type Instant, toInstant, weekdays } from "@muster/schema";
import { casual } from "chrono-node/en";
import { Temporal } from "temporal-polyfill";
import { type Clock, type Direction, readDay } from "../tasks/times.ts";

/** From `from` to just before `to`. A span or a time of day also has the one moment that it is compared by. */
export interface Period {
  from: Instant;
  to: Instant;
  moment?: Instant;
}

type Time = Temporal.ZonedDateTime;
type Reader = (words: string, now: Time, direction: Direction) => Period | undefined;

const instantOf = (time: Time): Instant => toInstant(time.epochMilliseconds);

function lasting(start: Time, length: Temporal.DurationLike): Period {
  return { from: instantOf(start), to: instantOf(start.add(length)) };
}

const monthOf = (now: Time): Time => now.with({ day: 1 }).startOfDay();
const weekOf = (now: Time): Time => now.subtract({ days: now.dayOfWeek - 1 }).startOfDay();

const UNITS: Record<string, { start(now: Time): Time; length: Temporal.DurationLike }> = {
  week: { start: weekOf, length: { weeks: 1 } },
  month: { start: monthOf, length: { months: 1 } },
  quarter: { start: (now) => monthOf(now).subtract({ months: (now.month - 1) % 3 }), length: { months: 3 } },
  year: { start: (now) => monthOf(now).with({ month: 1 }), length: { years: 1 } },
};

const SPELLINGS: [RegExp, string][] = [
  [/^(?:on|in|over|during|within|for) /, ""],
  [/\bwks?\b/, "week"],
  [/\b(?:a |the )?fortnight\b/, "2 weeks"],
  [/\btmrw?\b/, "tomorrow"],
  [/\byday\b/, "yesterday"],
  [/^(?:the )?(?:eod|cob|end of (?:the )?day|close of business|tonight|this (?:morning|afternoon|evening))$/, "today"],
  [/(?<=\w) (?:morning|afternoon|evening)$|(?<=day|morrow) night$|^(?:eod|cob) /, ""],
  [/^eow$/, "end of week"],
  [/^eom$/, "end of month"],
  [/^(week|month|quarter|year)[ -]end$/, "end of $1"],
  [/^(?:the past|the last|past) (hour|day|week|month|quarter|year)$/, "last 1 $1"],
  [/^(?:the next|the coming) (hour|day|week|month)$/, "next 1 $1"],
  [/^the /, ""],
];

const STEPS: Record<string, number> = { last: -1, previous: -1, next: 1, coming: 1 };

const calendarUnit: Reader = (words, now, direction) => {
  const [, which = "", name = ""] = /^(?:(this|last|previous|next|coming) )?(\w+)$/.exec(words) ?? [];
  const step = STEPS[which] ?? 0;
  if (name === "weekend") {
    const isPast = step < 0 || (step === 0 && direction === "back" && now.dayOfWeek < 6);
    return lasting(weekOf(now).add({ days: isPast ? -2 : 5 }), { days: 2 });
  }
  if (!Object.hasOwn(UNITS, name)) return undefined;
  const { start, length } = UNITS[name] as (typeof UNITS)[string];
  return lasting(step === 0 ? start(now) : start(now)[step > 0 ? "add" : "subtract"](length), length);
};

const namedUnit: Reader = (words, now, direction) => {
  const year = (UNITS.year as (typeof UNITS)[string]).start(now);
  const [, quarter, number, day] = /^(?:q([1-4])|(2\d{3})|(\d\d?)(?:st|nd|rd|th))$/.exec(words) ?? [];
  if (number) return lasting(year.with({ year: Number(number) }), { years: 1 });
  if (quarter) {
    const start = year.with({ month: 3 * Number(quarter) - 2 });
    return lasting(start.subtract({ years: Number(direction === "back" && start.month > now.month) }), { months: 3 });
  }
  if (!Number(day)) return undefined;
  const months = direction === "back" ? -Number(Number(day) > now.day) : Number(Number(day) < now.day);
  return lasting(
    monthOf(now)
      .add({ months })
      .with({ day: Number(day) }),
    { days: 1 },
  );
};

const night: Reader = (words, now) =>
  /^(?:overnight|last night)$/.test(words)
    ? lasting(now.startOfDay().subtract({ hours: 6 }), { hours: 15 })
    : undefined;

const edge: Reader = (words, now, direction) => {
  const [, side, rest] = /^(end|start|beginning) of (.+)$/.exec(words) ?? [];
  const whole = rest && read(rest, now, direction);
  if (!whole) return undefined;
  const time = Date.parse(side === "end" ? whole.to : whole.from) - Number(side === "end");
  return {
    ...lasting(zoned(time, now).startOfDay(), { days: 1 }),
    moment: side === "end" ? toInstant(time) : undefined,
  };
};

const day: Reader = (words, now, direction) => {
  const name = weekdays.find((it) => words.length >= 3 && it.toLowerCase().startsWith(words)) ?? words;
  const isDay = /^(?:[a-z]+|\d{4}-\d\d-\d\d)$/i.test(name);
  const date = isDay && readDay(name, { now: instantOf(now), zone: now.timeZoneId }, direction);
  return date ? lasting(Temporal.PlainDate.from(date).toZonedDateTime(now.timeZoneId), { days: 1 }) : undefined;
};

function zoned(milliseconds: number, { timeZoneId }: Time): Time {
  return Temporal.Instant.fromEpochMilliseconds(milliseconds).toZonedDateTimeISO(timeZoneId);
}

function parsed(words: string, now: Time, forwardDate: boolean) {
  const reference = { instant: new Date(now.epochMilliseconds), timezone: now.offsetNanoseconds / 60e9 };
  const [result] = casual.parse(words, reference, { forwardDate });
  return result?.text.length === words.length ? result.start : undefined;
}

const SHORT_UNITS: Record<string, string> = { m: "minutes", h: "hours", d: "days", w: "weeks" };
const SPAN = /^(?:(last|past|next|coming) )?(.+? (?:minute|hour|day|week|month|quarter|year)s?)( ago)?$/;

const span: Reader = (words, now, direction) => {
  const spelled = words.replace(/(\d) ?([mhdw])\b/, (_, digit, unit) => `${digit} ${SHORT_UNITS[unit]}`);
  const [, which, length, ago] = SPAN.exec(spelled) ?? [];
  const isBack = Boolean(ago) || (which ? which === "last" || which === "past" : direction === "back");
  const end = length && parsed(isBack ? `${length} ago` : `in ${length}`, now, false)?.date();
  if (!end) return undefined;
  const [moment, present] = [end.toISOString(), instantOf(now)];
  if (ago) return { ...lasting(zoned(end.getTime(), now).startOfDay(), { days: 1 }), moment };
  return isBack ? { from: moment, to: instantOf(now.add({ days: 1 })), moment } : { from: present, to: moment, moment };
};

const date: Reader = (words, now, direction) => {
  const start =
    parsed(/^[a-z]+$/.test(words) ? `in ${words}` : words, now, direction === "forward") ??
    parsed(words, now, direction === "forward");
  if (!start) return undefined;
  const [year = 0, month = 1, day = 1, hour, minute] = (["year", "month", "day", "hour", "minute"] as const).map(
    (unit) => start.get(unit) ?? undefined,
  );
  const said = now.with({ year, month, day }).startOfDay();
  const isAhead =
    direction === "back" &&
    start.isCertain("month") &&
    !start.isCertain("year") &&
    Temporal.ZonedDateTime.compare(said, now) > 0;
  const first = said.subtract({ years: Number(isAhead) });
  if (!start.isCertain("hour"))
    return lasting(first, start.isCertain("day") || start.isCertain("weekday") ? { days: 1 } : { months: 1 });
  const moment = start.isCertain("timezoneOffset")
    ? start.date().toISOString()
    : instantOf(first.with({ hour, minute }));
  return { ...lasting(zoned(Date.parse(moment), now), { hours: 1 }), moment };
};

function read(given: string, now: Time, direction: Direction): Period | undefined {
  const words = SPELLINGS.reduce((text, [spelling, meaning]) => text.replace(spelling, meaning), given);
  for (const reader of [calendarUnit, namedUnit, night, edge, day, span, date]) {
    const period = reader(words, now, direction);
    if (period) return period;
  }
  return undefined;
}

/** Weeks begin on Monday. `direction` decides which Friday or March is meant. Nothing, if the words are no time. */
export function periodOf(text: string, { now, zone }: Clock, direction: Direction): Period | undefined {
  try {
    const period = read(
      text.toLowerCase().replace(/\s+/g, " "),
      Temporal.Instant.from(now).toZonedDateTimeISO(zone),
      direction,
    );
    return period && /^[12]/.test(period.from) && /^[12]/.test(period.to) ? period : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
