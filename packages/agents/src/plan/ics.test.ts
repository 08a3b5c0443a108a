import { expect, test } from "vitest";
import { planToIcs } from "./ics.ts";
import { planDay, planWeek } from "./plan.ts";
import { at, meeting, request, task } from "./request.fixture.ts";

const tasks = [task(1, { title: "Fix a, b;\r\nEND:VEVENT", estimate_minutes: 180 })];
const ics = (calendar = [meeting("13:00", "14:00")]) => planToIcs(planDay(request({ tasks, calendar })), at("09:00"));
const uids = (text: string) => text.match(/^UID:.*/gm) ?? [];

test("blocks become events whose titles stay text, and meetings are left out", () => {
  expect(ics()).toContain("DTSTART:20260302T090000Z");
  expect(ics()).toContain("SUMMARY:MU-1 Fix a\\, b\\;\\nEND:VEVENT\r\n");
  expect(ics()).not.toContain("Sync");
});

test("each block has a UID of its own, which it keeps when it moves", () => {
  expect(new Set(uids(ics())).size).toBe(5);
  expect(uids(ics([meeting("09:00", "10:00")]))).toEqual(uids(ics()));
});

test("a block has the same UID in a week's file as in its day's", () => {
  const week = planWeek(request({ tasks }));
  const whole = planToIcs({ ...week[0], slots: week.flatMap(({ slots }) => slots) }, at("09:00"));
  expect(uids(whole)).toEqual(week.flatMap((day) => uids(planToIcs(day, at("09:00")))));
});
