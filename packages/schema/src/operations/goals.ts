import { z } from "zod";
import { goal, goalChain, goalStatuses, taskGoal } from "../goal.ts";
import { taskSummary } from "../task.ts";
import { type Contract, goalId, pageOf, paging, taskId } from "./contract.ts";

const title = z.string().trim().min(1, "must not be blank").max(300);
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
