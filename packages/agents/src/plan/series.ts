import { addDays, after, DAY, type Due, type Instant, isWholeDay, type Signal } from "@muster/schema";
import { expand, lengthOf, occurrenceAt } from "./occurrences.ts";

/** A moved or cancelled occurrence is an event of its own, `SERIES/START`, which may arrive apart from its series. */
const OCCURRENCE_ID = /^(.+)\/(\d{4}-\d\d-\d\d(?:T[\d:.]{12}Z)?)$/;

function changesTo(series: Signal, calendar: Signal[]): { replaced: Due; onwards?: boolean }[] {
  return calendar
    .filter(({ source, id }) => source === series.source && id.startsWith(series.id))
    .flatMap(({ id, onwards }) => {
      const [, of, replaced] = OCCURRENCE_ID.exec(id) ?? [];
      return of === series.id && replaced ? { replaced, onwards } : [];
    });
}

/** What a series yields after `since`, up to the next change that applies to all later occurrences. */
function expandFrom(
  since: number,
  series: Signal,
  calendar: Signal[],
  ...span: [Instant, Instant, string]
): ReturnType<typeof expand> {
  const changes = changesTo(series, calendar);
  const turns = changes.flatMap(({ replaced, onwards }) => (onwards ? Date.parse(replaced) : []));
  const until = Math.min(...turns.filter((turn) => turn > since));
  const except = [...(series.except ?? []), ...changes.map(({ replaced }) => replaced)];
  const { occurrences, brokenRule } = expand({ ...series, except }, ...span);
  return {
    occurrences: occurrences.filter(({ start }) => Date.parse(start) > since && Date.parse(start) < until),
    brokenRule,
  };
}

/** As `expand`, with the changes that the calendar's other events make to a series. */
export function expandAmong(
  calendar: Signal[],
  event: Signal,
  from: Instant,
  to: Instant,
  zone: string,
): ReturnType<typeof expand> {
  if (event.recurrence) return expandFrom(-Infinity, event, calendar, from, to, zone);
  const own = expand(event, from, to, zone);
  const [, of, replaced] = (event.onwards && OCCURRENCE_ID.exec(event.id)) || [];
  const series = replaced && calendar.find(({ source, id }) => source === event.source && id === of);
  if (!series || !event.start || series.state === "dismissed") return own;
  const moved = { ...event, start: event.start };
  const shift = Date.parse(event.start) - Date.parse(replaced);
  const later = expandFrom(
    Date.parse(replaced),
    series,
    calendar,
    after(from, -shift - lengthOf(moved)),
    after(to, -shift),
    zone,
  );
  const starts = later.occurrences.map(({ start }) =>
    isWholeDay(start) ? addDays(start, Math.round(shift / DAY)) : after(start, shift),
  );
  const occurrences = starts
    .map((start) => occurrenceAt(start, moved))
    .filter(({ end }) => isWholeDay(end) || end > from);
  return { ...later, occurrences: [...own.occurrences, ...occurrences] };
}
