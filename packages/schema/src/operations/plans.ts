import { z } from "zod";
import { memberName } from "../member.ts";
import { plan } from "../plan.ts";
import { type Contract, DAY_NAME, inKnownYears, taskId } from "./contract.ts";

const NO_DAY = "is not a day such as today, friday or 2027-01-08";

const date = inKnownYears(z.union([z.string().regex(DAY_NAME, NO_DAY), z.iso.date(NO_DAY)], { error: NO_DAY }))
  .default("today")
  .describe('After hours, "today" is the next working day');
const day = { date, member: memberName.optional().describe("The caller, by default") };

export const planOperations = {
  plan_show: {
    summary: "Show a day's plan",
    route: "GET /plans/:date",
    scope: "read",
    input: z.strictObject(day),
    output: plan,
  },
  plan_week: {
    summary: "Show the plans of a week's working days",
    route: "GET /plans/:date/week",
    scope: "read",
    input: z.strictObject(day),
    output: z.object({ days: z.array(plan) }),
  },
  plan_pin: {
    summary: "Fix a task's block at a time in the caller's plan",
    route: "POST /plans/:date/pins",
    scope: "write",
    input: z.strictObject({
      date,
      task_id: taskId,
      start: inKnownYears(z.iso.datetime({ offset: true })),
      minutes: z.int().min(15).max(1440).optional(),
    }),
    output: plan,
  },
  plan_unpin: {
    summary: "Let the planner move a task's block again",
    route: "DELETE /plans/:date/pins/:task_id",
    scope: "write",
    input: z.strictObject({ date, task_id: taskId }),
    output: plan,
  },
} satisfies Record<string, Contract>;
