import { z } from "zod";
import { secret } from "../secret.ts";
import { task } from "../task.ts";
import { type Contract, taskId } from "./contract.ts";
import { claimToken, words } from "./task-fields.ts";

const claimed = task.extend({ claim_token: secret(z.string()).describe("Names this claim in done, fail and release") });
const held = z.strictObject({ id: taskId, claim_token: claimToken });

export const claimOperations = {
  task_claim: {
    summary: "Claim a task. An agent's claim lasts 30 minutes from its last call on the task",
    route: "POST /tasks/:id/claim",
    scope: "write",
    input: held,
    output: claimed,
  },
  task_claim_next: {
    summary: "Claim the best ready task, if there is one",
    route: "POST /tasks/claim-next",
    scope: "write",
    input: z.strictObject({}),
    output: claimed.nullable(),
  },
  task_release: {
    summary: "Give up a claim, which is no failure",
    route: "POST /tasks/:id/release",
    scope: "write",
    input: held.extend({ note: words.optional() }),
    output: task,
  },
  task_fail: {
    summary: "Report a failed attempt. The task is parked, and escalated at the third in a row",
    route: "POST /tasks/:id/fail",
    scope: "write",
    input: held.extend({
      reason: words.optional(),
      outage: z.boolean().optional().describe("A provider was down, so this does not count"),
    }),
    output: task,
  },
} satisfies Record<string, Contract>;
