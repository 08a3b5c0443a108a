import assert from "node:assert/strict";
import { expand } from "@muster/agents/plan/occurrences";
import { after, DAY, type IncomingSignal, isWholeDay } from "@muster/schema";
import { instant, type Sample } from "./sample.ts";

const TIME = /\d{4}-\d\d-\d\d(?:T\d\d:\d\dZ)?/g;
const LISTED = /`(".*?")`(?: \(([a-z, ]+)\))? ((?:\d{4}-[\dTZ:-]+(?:, )?)+)/g;
const TITLE_LENGTH = 40;

/** Compares every occurrence in the entry's window, with its title and marks. */
export function checkCalendar(sample: Sample): void {
  const [, days, firstDay] = /^(\d+) days from (\S+):/.exec(sample.text) ?? [];
  if (!firstDay) {
    checkGuess(sample);
    return;
  }
  const from = instant(firstDay);
  const to = after(from, Number(days) * DAY);
  const allowed = /an extra (\S+) is acceptable/.exec(sample.text)?.[1];
  const found = sample.signals.flatMap((event) =>
    expand({ ...event, at: from }, from, to, "UTC")
      .occurrences.filter(({ start }) => instant(start) >= from)
      .map(({ start }) => line(event.title, marksOf(event), isWholeDay(start) ? start : `${start.slice(0, 16)}Z`)),
  );
  const expected = [...sample.text.matchAll(LISTED)].flatMap(([, title = "", marks = "", times = ""]) =>
    (times.match(TIME) ?? []).map((time) => line(JSON.parse(title), marks.split(", "), time)),
  );
  const counted = found.filter((occurrence) => expected.includes(occurrence) || !occurrence.startsWith(`${allowed} `));
  assert.deepEqual(counted.sort(), expected.sort());
}

function checkGuess({ text, first, reading }: Sample): void {
  const [, title] = /^one event, `(".*?")`.* had to guess/.exec(text) ?? [];
  assert.ok(title, "The entry has neither a window nor a guess.");
  assert.equal(first.title, JSON.parse(title));
  assert.match(reading.warnings.join(), /had to guess/);
  assert.equal(`${first.start?.slice(11, 16)}Z`, /\((\d\d:\d\dZ) if/.exec(text)?.[1]);
}

function marksOf({ free, state, labels = [] }: IncomingSignal): string[] {
  return [free ? "transparent" : "", state === "dismissed" ? "cancelled" : "", ...labels];
}

function line(title: string, marks: string[], time: string): string {
  return `${time} ${title.slice(0, TITLE_LENGTH).trim()} [${marks.filter(Boolean).sort()}]`;
}
