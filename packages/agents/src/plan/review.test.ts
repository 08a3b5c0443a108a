import { expect, test } from "vitest";
import { planDay } from "./plan.ts";
import { at, lines, meeting, outage, request, task } from "./request.fixture.ts";
import { checkProposal, openDayOf } from "./review.ts";
import { validatePlan } from "./validate.ts";

const asked = request({
  tasks: [outage(1), task(2, { due: at("13:00") }), task(3), task(4)],
  calendar: [meeting("13:00", "14:00", { title: "Salary review" })],
});
const rules = planDay(asked);
const block = (id: number, start: string, end: string) => ({ id: `MU-${id}`, start, end });

test("a model is offered neither the outage nor the meetings' titles", () => {
  const open = openDayOf(rules, asked);
  expect(open.tasks.map(({ id }) => id)).toEqual(["MU-2", "MU-3", "MU-4"]);
  expect(JSON.stringify(open)).not.toContain("Salary");
});

test("a valid proposal holds from then on, and work that it leaves out is put back", () => {
  const plan = checkProposal([block(4, "10:00", "11:00"), block(2, "12:00", "13:00")], rules, asked).accepted;
  expect(lines(plan)).toEqual(expect.arrayContaining(["09:00-10:00 MU-1", "10:00-11:00 MU-4", "12:00-13:00 MU-2"]));
  expect(lines(plan).join()).toContain("MU-3");
  expect(validatePlan(plan, asked)).toEqual([]);
  expect(planDay({ ...asked, previous: plan })).toEqual({ ...plan, made_by: "model" });
});

test.each([
  ["overlaps", block(3, "13:30", "14:30")],
  ["overlaps MU-1", block(3, "09:00", "10:00")],
  ["outside working hours", block(3, "18:00", "19:00")],
  ["start before its end", block(3, "12:00", "11:00")],
  ["unknown task", block(99, "11:00", "12:00")],
  ["unknown task", block(1, "11:00", "12:00")],
  ["time that is none", block(3, "noon", "25:00")],
  ["miss its deadline", block(2, "14:00", "15:00")],
])("a proposal is turned down: %s", (reason, proposed) => {
  expect(checkProposal([proposed], rules, asked).rejected).toContain(reason);
});
