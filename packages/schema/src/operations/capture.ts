import { z } from "zod";
import type { Contract } from "./contract.ts";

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
    status: ({ duplicate }: z.infer<typeof captured>) => (duplicate ? 200 : 201),
    input: z.object({
      text: z.string().trim().min(1, "must not be blank"),
      source: z.string().trim().max(100).nullish(),
      severity: z.int().min(0).max(5).nullish().describe("3 is high; 4 and 5 are critical"),
      client_key: z.string().trim().max(200).nullish().describe("Captures with one key share one open task"),
    }),
    output: captured,
  },
} satisfies Record<string, Contract>;
