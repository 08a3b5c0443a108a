import type { Plan, Slot } from "@muster/schema";
import { expect, test } from "vitest";
import { freeStarts, gridOf, placeSlots } from "./day-grid.ts";

const at = (time: string) => `2027-01-04T${time}:00.000Z`;
const meeting = (start: string, end: string): Slot => ({
  type: "meeting",
  title: start,
  task_id: null,
  start: at(start),
  end: at(end),
});
const planOf = (zone: string, ...slots: Slot[]) => ({ date: "2027-01-04", zone, slots }) as Plan;
const hours = { start: "09:30", end: "11:00", days: [1] };

test("the grid runs between the zone's full hours, and takes in a meeting after work", () => {
  const grid = gridOf(planOf("Asia/Kolkata", meeting("06:30", "06:45")), hours);
  expect([grid.start, grid.end, grid.hours.length]).toEqual([at("03:30"), at("07:30"), 5]);
});

test("only meetings that overlap share the width", () => {
  const placed = placeSlots([
    meeting("09:00", "11:00"),
    meeting("09:30", "10:00"),
    meeting("10:00", "10:30"),
    meeting("11:00", "12:00"),
  ]);
  expect(placed.map(({ lane, lanes }) => `${lane}/${lanes}`)).toEqual(["0/2", "1/2", "1/2", "0/1"]);
});

test("no pin is offered in the past, outside working hours or during a meeting", () => {
  const plan = planOf("UTC", meeting("10:00", "10:30"));
  expect(freeStarts(plan, gridOf(plan, hours), "MU-1", at("08:00"))).toEqual(
    ["09:30", "09:45", "10:30", "10:45"].map(at),
  );
  expect(freeStarts(plan, gridOf(plan, hours), "MU-1", at("10:31"))).toEqual([at("10:45")]);
});
