import { expect, test } from "vitest";
import { readDue, readTime } from "./times.ts";

/** Tuesday has begun there. */
const clock = { now: "2027-01-04T20:00:00.000Z", zone: "Asia/Tokyo" };

test.each([
  ["today", "2027-01-05"],
  ["Tomorrow", "2027-01-06"],
  ["tuesday", "2027-01-05"],
  ["monday", "2027-01-11"],
  ["2027-02-01", "2027-02-01"],
  ["3d", "2027-01-07T20:00:00.000Z"],
])("a deadline of %j is %s", (text, due) => {
  expect(readDue(text, clock)).toBe(due);
});

test("a named day begins at the team's midnight, and looking back a weekday is the last one", () => {
  expect(readTime("tomorrow", clock)).toBe("2027-01-05T15:00:00.000Z");
  expect(readTime("friday", clock, "back")).toBe("2026-12-31T15:00:00.000Z");
});
