import { z } from "zod";
import { journalEvent } from "../event.ts";
import { type Contract, pageOf, paging, taskId } from "./contract.ts";

/** For `GET /events/stream`. */
export const eventStreamQuery = z.strictObject({ cursor: paging.cursor, task: taskId.optional() });

export const journalOperations = {
  event_list: {
    summary: "Read the journal in order. To follow it, pass the last position as the cursor",
    route: "GET /events",
    scope: "read",
    input: z.strictObject({
      ...paging,
      task: taskId.optional(),
      latest: z.boolean().optional().describe("The last page, not the first"),
    }),
    output: pageOf(journalEvent),
  },
  overview: {
    summary: "Say how the queue and its runs are doing",
    route: "GET /overview",
    scope: "read",
    input: z.strictObject({}),
    output: z.object({
      open_tasks: z.int(),
      mean_audit_score: z.number().nullable(),
      runs: z.object({ unfinished: z.int(), failed: z.int(), median_ms: z.number().nullable() }),
    }),
  },
  warning_list: {
    summary: "List what makes the queue less complete than it looks",
    route: "GET /warnings",
    scope: "read",
    input: z.strictObject({}),
    output: pageOf(z.string()),
  },
} satisfies Record<string, Contract>;
