import { z } from "zod";
import { approval, approvalStatuses, approvalSummary } from "../approval.ts";
import { actionsOn, type Contract, dateOrTime, nonBlank, numberedId, pageOf, paging, taskId } from "./contract.ts";

const id = numberedId("AP");
const payload = z.unknown().refine((value) => value !== undefined && value !== null, "is missing");
const action = actionsOn("/approvals", id, approvalSummary);
const decision = { note: z.string().trim().max(2000).optional() };
const requested = approvalSummary.extend({ duplicate: z.boolean().describe("The same payload was already pending") });

export const approvalOperations = {
  approval_request: {
    summary: "Ask a person to approve one exact action. Asking again for a pending action returns the same request",
    route: "POST /approvals",
    scope: "write",
    status: ({ duplicate }: z.infer<typeof requested>) => (duplicate ? 200 : 201),
    input: z.strictObject({
      kind: nonBlank.max(50).describe("Such as deploy or email"),
      title: nonBlank.max(300),
      payload: payload.describe("Exactly what will be done, as JSON of up to 256 KiB"),
      task: taskId.nullish(),
      expires_at: dateOrTime.nullish(),
    }),
    verbatim: ["payload"],
    output: requested,
  },
  approval_list: {
    summary: "List approval requests, newest first",
    route: "GET /approvals",
    scope: "read",
    input: z.strictObject({ ...paging, status: z.enum(approvalStatuses).optional(), task: taskId.optional() }),
    output: pageOf(approvalSummary),
  },
  approval_show: {
    summary: "Show an approval request with its payload",
    route: "GET /approvals/:id",
    scope: "read",
    input: z.strictObject({ id }),
    output: approval,
  },
  approval_approve: action(
    "approve",
    "Approve a pending request. Only a person may, and never the one who asked",
    decision,
  ),
  approval_reject: action(
    "reject",
    "Reject a pending request. Only a person may, and never the one who asked",
    decision,
  ),
  approval_consume: {
    ...action(
      "consume",
      "Use up your approval, just before you act. It works once, for the very payload that was approved",
      { payload: payload.describe("The same JSON as in the request") },
    ),
    verbatim: ["payload"],
  },
  approval_withdraw: action("withdraw", "Withdraw a request that is pending, or approved and unused", {}),
} satisfies Record<string, Contract>;
