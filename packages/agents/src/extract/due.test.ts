import { expect, test } from "vitest";
import { deadlineIn, resolveDeadline } from "./due.ts";
import { SENT } from "./extract.fixture.ts";

test.each([
  ["by EOD", "2027-01-05"],
  ["by Tuesday", "2027-01-05"],
  ["by Monday", "2027-01-11"],
  ["by EOD Friday", "2027-01-08"],
  ["tomorrow morning", "2027-01-06"],
  ["by the end of the week", "2027-01-08"],
  ["next week", "2027-01-15"],
  ["by end of month", "2027-01-31"],
  ["by the 3rd", "2027-02-03"],
  ["by December 30", "2026-12-30"],
  ["by 1/2", "2027-02-01"],
  ["by Feb 3", "2027-02-03"],
  ["within 2 days", "2027-01-07"],
  ["within five days", "2027-01-10"],
  ["in a couple of days", "2027-01-07"],
  ["within 48h", "2027-01-07T10:00:00.000Z"],
  ["before month end", "2027-01-31"],
  ["the day after tomorrow", "2027-01-07"],
  ["by 3pm tomorrow", "2027-01-06T14:00:00.000Z"],
  ["by July 1 at 9am", "2027-07-01T07:00:00.000Z"],
  ["by 5pm UTC Thursday", "2027-01-07T17:00:00.000Z"],
  ["by February 31", undefined],
])("%j, said on a Tuesday in Berlin, is %s", (words, due) => {
  expect(deadlineIn(`send it ${words}, please`)).toBe(words);
  expect(resolveDeadline(words, SENT, "Europe/Berlin")).toBe(due);
});

test("tomorrow counts from the day in the team's zone", () => {
  expect(resolveDeadline("tomorrow", "2027-01-05T23:30:00.000Z", "Asia/Tokyo")).toBe("2027-01-07");
  expect(resolveDeadline("tomorrow", "2027-01-05T01:30:00.000Z", "America/Los_Angeles")).toBe("2027-01-05");
});

test.each([
  "revert Friday's deploy",
  "fix the bug that was reported on Monday",
  "read the logs since Monday",
  "upgrade to 3.2",
])("%j sets no deadline", (text) => {
  expect(deadlineIn(text)).toBeUndefined();
});
