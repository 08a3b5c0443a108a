import { z } from "zod";
import { type Contract, pageOf } from "./contract.ts";
import { timeOrSpan } from "./task-fields.ts";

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
