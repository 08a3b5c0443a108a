import { z } from "zod";
import { task } from "../task.ts";
import { type Contract, taskId } from "./contract.ts";
import { name } from "./task-fields.ts";

export const privacyOperations = {
  task_share: {
    summary: "Share a private task with the team",
    route: "POST /tasks/:id/share",
    scope: "write",
    input: z.strictObject({ id: taskId }),
    output: task,
  },
  forget: {
    summary: "Erase a signal, or with no `id` all from a source, and all that was quoted from it",
    route: "POST /forget",
    scope: "write",
    input: z.strictObject({ source: name.optional(), id: z.string().min(1).max(2000).optional() }),
    output: z.object({ signals: z.int(), tasks_erased: z.int(), tasks_changed: z.int() }),
  },
} satisfies Record<string, Contract>;
