import { expect, test } from "vitest";
import { pinBlock, unpinBlock } from "./pin.ts";
import { planDay } from "./plan.ts";
import { at, lines, meeting, outage, request, task } from "./request.fixture.ts";
import { validatePlan } from "./validate.ts";

const day = request({ tasks: [task(1), task(2), task(3)], calendar: [meeting("13:00", "14:00")], now: at("08:00") });
const pinned = pinBlock(planDay(day), day, { task_id: "MU-3", start: at("09:00") });

test("a pin moves its task there and says what it pushed", () => {
  expect(lines(pinned).slice(0, 2)).toEqual(["09:00-10:00 MU-3", "10:00-11:00 MU-1"]);
  expect(pinned.pushed[0]).toMatchObject({ task_id: "MU-1", reason: expect.stringContaining("MU-3 is pinned") });
  expect(validatePlan(pinned, { ...day, previous: pinned })).toEqual([]);
});

test("a pin holds against later plans until it is taken out", () => {
  const later = planDay({ ...day, tasks: [outage(9), ...day.tasks], previous: pinned });
  expect(lines(later).slice(0, 2)).toEqual(["09:00-10:00 MU-3", "10:00-11:00 MU-9"]);
  expect(unpinBlock(pinned, day, "MU-3").slots).toEqual(planDay(day).slots);
});

test.each([
  [{ task_id: "MU-1", start: at("12:30"), minutes: 60 }, /"Sync" is from 13:00 to 14:00/],
  [{ task_id: "MU-1", start: at("09:30") }, /the pinned MU-3/],
  [{ task_id: "MU-1", start: at("17:00") }, /09:00 to 17:00/],
  [{ task_id: "MU-1", start: at("10:05") }, /quarter hour/],
  [{ task_id: "MU-8", start: at("10:00") }, /not among ana's open tasks/],
])("the pin %j is refused with its cause", (pin, message) => {
  expect(() => pinBlock(pinned, day, pin)).toThrow(message);
});

test("a pin moves the rest of a block that is under way", () => {
  const begun = { ...day, now: at("09:15"), previous: planDay(day) };
  const moved = pinBlock(planDay(begun), begun, { task_id: "MU-1", start: at("16:00") });
  expect(lines(moved).filter((line) => line.endsWith("MU-1"))).toEqual(["09:00-09:15 MU-1", "16:00-17:00 MU-1"]);
  expect(validatePlan(moved, { ...begun, previous: moved })).toEqual([]);
});
