import { z } from "zod";
import { task, taskSummary } from "../task.ts";
import { type Contract, pageOf, paging, taskId } from "./contract.ts";

export const taskOperations = {
  task_list: {
    summary: "List open tasks in rank order",
    route: "GET /tasks",
    scope: "read",
    input: z.strictObject({ ...paging, all: z.boolean().optional().describe("Closed tasks too") }),
    output: pageOf(taskSummary),
  },
  task_show: {
    summary: "Show one task, whole",
    route: "GET /tasks/:id",
    scope: "read",
    input: z.strictObject({ id: taskId }),
    output: task,
  },
  task_done: {
    summary: "Mark a task done",
    route: "POST /tasks/:id/done",
    scope: "write",
    input: z.strictObject({ id: taskId }),
    output: task,
  },
} satisfies Record<string, Contract>;
