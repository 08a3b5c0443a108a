import type { Signal } from "@muster/schema";
import { expect, test } from "vitest";
import { expand, lastEnd } from "./occurrences.ts";
import { at, event } from "./request.fixture.ts";

const daily = {
  start: at("14:00", "2011-01-03"),
  end: at("14:30", "2011-01-03"),
  recurrence: "FREQ=DAILY",
  timezone: "America/New_York",
};
const starts = (fields: Partial<Signal>, zone = "UTC") =>
  expand(event(fields), at("00:00", "2026-03-07"), at("00:00", "2026-03-10"), zone).occurrences.map(
    ({ start }) => start,
  );

test("a rule that began years ago keeps its wall time when the clocks change", () => {
  expect(starts(daily)).toEqual([at("14:00", "2026-03-07"), at("13:00", "2026-03-08"), at("13:00", "2026-03-09")]);
});

test("exceptions go by instant or by date, and extra starts are added", () => {
  const fields = { except: ["2026-03-07", at("13:00", "2026-03-08")], also: [at("20:00", "2026-03-08")] };
  expect(starts({ ...daily, ...fields })).toEqual([at("20:00", "2026-03-08"), at("13:00", "2026-03-09")]);
});

test("whole days stay dates, and one that began before the window counts", () => {
  const weekly = { start: "2026-02-20", end: "2026-02-22", recurrence: "FREQ=WEEKLY;UNTIL=20260306" };
  expect(starts(weekly, "Pacific/Auckland")).toEqual(["2026-03-06"]);
  expect(starts(weekly, "America/Los_Angeles")).toEqual(["2026-03-06"]);
});

test.each([
  "FREQ=SECONDLY",
  "FREQ=MINUTELY;COUNT=999999999",
  "FREQ=DAILY;INTERVAL=0",
  "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30;COUNT=5",
  "every other day",
])("the rule %s leaves only the event itself", (recurrence) => {
  const first = at("10:00", "2026-03-07");
  expect(starts({ start: first, end: at("11:00", "2026-03-07"), recurrence })).toEqual([first]);
});

test.each([
  [{ recurrence: undefined }, at("14:30", "2011-01-03")],
  [{ recurrence: "FREQ=WEEKLY;COUNT=3" }, at("14:30", "2011-01-17")],
  [{ recurrence: "FREQ=DAILY;UNTIL=20110201T140000Z" }, at("14:30", "2011-02-01")],
  [{ recurrence: "FREQ=DAILY;COUNT=2", also: [at("10:00", "2012-01-01")] }, at("10:30", "2012-01-01")],
  [{}, null],
  [{ recurrence: "FREQ=DAILY;UNTIL=99991231T235959Z" }, null],
  [{ recurrence: "FREQ=DAILY;COUNT=999999999" }, null],
])("an event with %j last ends at %s", (fields, end) => {
  expect(lastEnd(event({ ...daily, ...fields }), "UTC")).toBe(end);
});
