import { z } from "zod";
import { type Contract, nonBlank, pageOf } from "./contract.ts";
import { timeOrSpan } from "./task-fields.ts";

/** From here on, a capture makes its task at once. */
export const URGENT_SEVERITY = 3;

const captured = z.object({
  task_id: z.string().nullable().describe("Null until a run has made the task"),
  duplicate: z.boolean(),
  occurrences: z.int(),
});

export const captureOperations = {
  task_capture: {
    summary: "Capture work in plain words. From severity 3 the task exists at once",
    route: "POST /capture",
    scope: "capture",
    ownTransaction: true,
    status: ({ duplicate }: z.infer<typeof captured>) => (duplicate ? 200 : 201),
    input: z.object({
      text: nonBlank,
      source: z.string().trim().max(100).nullish(),
      severity: z.int().min(0).max(5).nullish().describe("3 is high; 4 and 5 are critical"),
      client_key: z.string().trim().max(200).nullish().describe("Captures with one key share one open task"),
    }),
    output: captured,
  },
  capture_resolve: {
    summary: "Say that what you captured under a key is over",
    route: "POST /capture/resolve",
    scope: "capture",
    input: z.object({
      client_key: nonBlank.max(200),
      note: z.string().trim().max(100_000).nullish(),
    }),
    output: z.object({
      closed: z.int(),
      task_ids: z.array(z.string()).describe("The tasks that this closed"),
      blocked: z.array(z.string()).describe("The tasks that will close once their prerequisites have"),
    }),
  },
} satisfies Record<string, Contract>;

const mutes = pageOf(z.object({ alert: z.string(), until: z.string() }));

export const muteOperations = {
  mute: {
    summary: "Keep an alert from making a task until a time, or with null end that",
    route: "POST /mutes",
    scope: "write",
    input: z.strictObject({
      alert: z.string().trim().min(1).max(2000).describe("An alert's id, or a task's for all its alerts"),
      until: timeOrSpan.nullable(),
    }),
    output: mutes,
  },
  mute_list: {
    summary: "List muted alerts",
    route: "GET /mutes",
    scope: "read",
    input: z.strictObject({}),
    output: mutes,
  },
} satisfies Record<string, Contract>;
