import type { Due, EventDetails, Instant, Signal } from "@muster/schema";
import { addDays, after, DAY, isWholeDay, isZone, localDate, MINUTE, toInstant } from "@muster/schema";
import { attempt, uniq } from "es-toolkit";
import { LRUCache } from "lru-cache";
import { RRuleTemporal } from "rrule-temporal";
import { Temporal } from "temporal-polyfill";
import { minuteAt } from "./workday.ts";

interface Occurrence {
  start: Due;
  end: Due;
}

interface Expansion {
  occurrences: Occurrence[];
  brokenRule: boolean;
}

type TimedEvent = EventDetails & { start: Due };

/** Past these the library throws, which bounds what a rule can cost. */
export const effort = { maxIterations: 10_000, maxCandidateEvaluations: 10_000 };
/** No meeting recurs by the minute or second. */
const tooFrequent = /FREQ=(SECONDLY|MINUTELY)|BYSECOND=\d+,/i;
/** A longer series is not worth counting through to find its end. */
const LONGEST_COUNTED = 1000;
const expansions = new LRUCache<string, { starts: Due[] | null }>({ max: 5000 });

/**
 * The occurrences that overlap `from` to `to`, in order. `zone` is for whole days and for events with no zone of their
 * own. A rule that cannot be followed leaves the event's listed starts, and sets `brokenRule`.
 */
export function expand(event: Signal, from: Instant, to: Instant, zone: string): Expansion {
  if (!hasStart(event)) return { occurrences: [], brokenRule: false };
  const ruled = event.recurrence ? startsByRule(event, from, to, zone) : [];
  const found = uniq([event.start, ...(event.also ?? []), ...(ruled ?? [])])
    .map((start) => occurrenceAt(start, event))
    .filter((occurrence) => isWithin(occurrence, from, to, zone) && !isExcepted(occurrence.start, event, zone))
    .sort((a, b) => Date.parse(a.start) - Date.parse(b.start));
  return { occurrences: found, brokenRule: ruled === null };
}

/** A time by which the event is over for good, or null if there may be none. */
export function lastEnd(event: Signal, zone: string): Instant | null {
  if (!hasStart(event)) return event.at;
  if (event.onwards) return null;
  const [, last] = attempt(() => (event.recurrence ? lastStartByRule(event, zone) : event.start));
  if (!last) return null;
  const ends = [event.start, last, ...(event.also ?? [])].map((start) => occurrenceAt(start, event).end);
  return toInstant(ends.reduce((latest, end) => Math.max(latest, Date.parse(instantOf(end, zone))), -Infinity));
}

function hasStart(event: Signal): event is Signal & TimedEvent {
  return event.start !== undefined;
}

function instantOf(time: Due, zone: string): Instant {
  return isWholeDay(time) ? toInstant(minuteAt(time, "00:00", zone) * MINUTE) : time;
}

function zoneOf(event: TimedEvent, zone: string): string {
  return !isWholeDay(event.start) && event.timezone && isZone(event.timezone) ? event.timezone : zone;
}

function lengthOf({ start, end = start }: TimedEvent): number {
  return Math.max(Date.parse(end) - Date.parse(start), isWholeDay(start) ? DAY : 0);
}

function occurrenceAt(start: Due, event: TimedEvent): Occurrence {
  const length = lengthOf(event);
  return { start, end: isWholeDay(start) ? addDays(start, Math.ceil(length / DAY)) : after(start, length) };
}

function isWithin({ start, end }: Occurrence, from: Instant, to: Instant, zone: string): boolean {
  const begins = instantOf(start, zone);
  return begins < to && (begins >= from || instantOf(end, zone) > from);
}

function isExcepted(start: Due, event: TimedEvent, zone: string): boolean {
  return (event.except ?? []).some((except) => {
    if (isWholeDay(except) === isWholeDay(start)) return except === start;
    const isNear = Math.abs(Date.parse(except) - Date.parse(start)) < 2 * DAY;
    return isNear && localDate(except, zoneOf(event, zone)) === localDate(start, zoneOf(event, zone));
  });
}

function ruleOf(event: TimedEvent, zone: string): RRuleTemporal {
  const rruleString = event.recurrence ?? "";
  if (tooFrequent.test(rruleString)) throw new RangeError("The rule recurs too often.");
  const tzid = zoneOf(event, zone);
  const dtstart = Temporal.Instant.from(instantOf(event.start, tzid)).toZonedDateTimeISO(tzid);
  return new RRuleTemporal({ rruleString, dtstart, tzid, ...effort });
}

function startAt({ epochMilliseconds }: { epochMilliseconds: number }, event: TimedEvent, zone: string): Due {
  const instant = toInstant(epochMilliseconds);
  return isWholeDay(event.start) ? localDate(instant, zone) : instant;
}

function startsByRule(event: TimedEvent, from: Instant, to: Instant, zone: string): Due[] | null {
  const key = [event.recurrence, event.start, event.end, event.timezone, from, to, zone].join(" ");
  const known = expansions.get(key);
  if (known) return known.starts;
  // The extra day allows for a whole day that daylight saving lengthens.
  const earliest = new Date(Date.parse(from) - lengthOf(event) - DAY);
  const [, starts] = attempt(() =>
    ruleOf(event, zone)
      .between(earliest, new Date(to), true)
      .map((start) => startAt(start, event, zone)),
  );
  expansions.set(key, { starts });
  return starts;
}

function lastStartByRule(event: TimedEvent, zone: string): Due | null {
  const rule = ruleOf(event, zone);
  const { until, count = Infinity, rscale } = rule.options();
  if (!until && (count > LONGEST_COUNTED || rscale)) return null;
  // Some calendars write "for ever" as the last day that they can.
  if (until && until.year >= 9999) return null;
  const last = until ?? rule.all().at(-1);
  return last ? startAt(last, event, zone) : event.start;
}

/** A moved or cancelled occurrence is an event of its own, `SERIES/START`, which may arrive apart from its series. */
const OCCURRENCE_ID = /^(.+)\/(\d{4}-\d\d-\d\d(?:T[\d:.]{12}Z)?)$/;

/** What a series yields after `since`, up to the next change that applies to all later occurrences. */
function expandFrom(since: number, series: Signal, calendar: Signal[], ...span: [Instant, Instant, string]): Expansion {
  const changes = calendar
    .filter(({ source, id }) => source === series.source && id.startsWith(series.id))
    .flatMap(({ id, onwards }) => {
      const [, of, replaced] = OCCURRENCE_ID.exec(id) ?? [];
      return of === series.id && replaced ? { replaced, onwards } : [];
    });
  const turns = changes.flatMap(({ replaced, onwards }) => (onwards ? Date.parse(replaced) : []));
  const until = Math.min(...turns.filter((turn) => turn > since));
  const except = [...(series.except ?? []), ...changes.map(({ replaced }) => replaced)];
  const { occurrences, brokenRule } = expand({ ...series, except }, ...span);
  const between = occurrences.filter(({ start }) => Date.parse(start) > since && Date.parse(start) < until);
  return { occurrences: between, brokenRule };
}

/** As `expand`, with the changes that the calendar's other events make to a series. */
export function expandAmong(calendar: Signal[], event: Signal, from: Instant, to: Instant, zone: string): Expansion {
  if (event.recurrence) return expandFrom(-Infinity, event, calendar, from, to, zone);
  const own = expand(event, from, to, zone);
  const [, of, replaced] = (event.onwards && OCCURRENCE_ID.exec(event.id)) || [];
  const series = replaced && calendar.find(({ source, id }) => source === event.source && id === of);
  if (!series || !event.start || series.state === "dismissed") return own;
  const moved = { ...event, start: event.start };
  const shift = Date.parse(event.start) - Date.parse(replaced);
  const [first, last] = [after(from, -shift - lengthOf(moved)), after(to, -shift)];
  const later = expandFrom(Date.parse(replaced), series, calendar, first, last, zone);
  const starts = later.occurrences.map(({ start }) =>
    isWholeDay(start) ? addDays(start, Math.round(shift / DAY)) : after(start, shift),
  );
  const occurrences = starts
    .map((start) => occurrenceAt(start, moved))
    .filter(({ end }) => isWholeDay(end) || end > from);
  return { ...later, occurrences: [...own.occurrences, ...occurrences] };
}
