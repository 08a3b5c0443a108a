import { z } from "zod";
import { plan } from "../plan.ts";
import { goal, goalChain, goalStatuses, taskGoal, taskSummary } from "../task.ts";
import { memberName } from "../team.ts";
import { type Contract, DAY_NAME, goalId, inKnownYears, nonBlank, pageOf, paging, taskId } from "./contract.ts";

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

const title = nonBlank.max(300);
const status = z.enum(goalStatuses);
const fields = z.strictObject({ title, why: z.string().trim().max(2000), status, parent: goalId.nullable() }).partial();

export const goalOperations = {
  goal_add: {
    summary: "Add a goal",
    route: "POST /goals",
    scope: "write",
    status: 201,
    input: fields.extend({ title }),
    output: goal,
  },
  goal_edit: {
    summary: "Change a goal, or move it under another",
    route: "PATCH /goals/:id",
    scope: "write",
    input: fields.extend({ id: goalId }),
    output: goal,
  },
  goal_list: {
    summary: "List goals with their counts of open and done tasks",
    route: "GET /goals",
    scope: "read",
    input: z.strictObject({ ...paging, status: status.optional() }),
    output: pageOf(goal),
  },
  goal_show: {
    summary: "Show a goal with the goals above and below it, and its best open tasks",
    route: "GET /goals/:id",
    scope: "read",
    input: z.strictObject({ id: goalId }),
    output: goal.extend({ ancestors: goalChain, children: z.array(goal), tasks: z.array(taskSummary) }),
  },
  goal_link: {
    summary: "Set the goal of a task, and so of its subtasks that have none",
    route: "POST /tasks/:task/goal",
    scope: "write",
    input: z.strictObject({ task: taskId, goal: goalId.nullable().describe("Null removes its own goal") }),
    output: taskGoal.extend({ id: z.string().describe("The task's") }),
  },
} satisfies Record<string, Contract>;
