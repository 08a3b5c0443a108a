import type { Slot } from "@muster/schema";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { planDay } from "./plan.ts";
import { at, date, meeting, request, task } from "./request.fixture.ts";
import { validatePlan } from "./validate.ts";

const tasks = [...range(1, 14).map((id) => task(id)), task(14, { blocked_by: [1], due: date })];
const day = request({ tasks, calendar: [meeting("16:00", "17:00")] });
const plan = planDay(day);
const meetings = plan.slots.filter(({ type }) => type === "meeting");
const work = (id: number, start: string, end: string): Slot => ({
  type: "task",
  start: at(start),
  end: at(end),
  title: "Work",
  task_id: `MU-${id}`,
});
const quarter = (n: number) => new Date(Date.parse(at("09:00")) + n * 900_000).toISOString().slice(11, 16);

test.each([
  ["is not a task", [work(77, "09:00", "10:00")]],
  ["needs a start before its end", [work(1, "10:00", "09:00")]],
  ["needs a start before its end", [{ ...work(1, "09:00", "10:00"), end: "noon" }]],
  ['overlaps "Sync"', [work(1, "15:30", "16:30")]],
  ["overlaps MU-1", [work(1, "09:00", "10:00"), work(2, "09:30", "10:30")]],
  ["outside working hours", [work(1, "17:00", "18:00")]],
  ["off the quarter-hour grid", [work(1, "09:05", "10:00")]],
  ["before its prerequisite MU-1", [work(14, "09:00", "10:00"), work(1, "10:00", "11:00")]],
  ["420 minutes of work in room for 330", [work(1, "09:00", "16:00")]],
  ["13 tasks", range(13).map((n) => work(n + 1, quarter(n), quarter(n + 1)))],
])("a faulty plan is told: %s", (problem, slots) => {
  expect(validatePlan({ ...plan, slots: [...meetings, ...slots] }, day)).toEqual([expect.stringContaining(problem)]);
});

test("a plan may drop neither a meeting nor the block under way", () => {
  const problems = validatePlan({ ...plan, slots: [] }, { ...day, previous: plan, now: at("09:10") });
  expect(problems).toEqual([expect.stringContaining('"Sync"'), expect.stringContaining("MU-1 at 09:00")]);
});
