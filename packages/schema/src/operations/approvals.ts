import { z } from "zod";
import { approval, approvalStatuses, approvalSummary } from "../approval.ts";
import { type Contract, dateOrTime, numberedId, pageOf, paging, taskId } from "./contract.ts";

const id = numberedId("AP");
const payload = z.unknown().refine((value) => value !== undefined && value !== null, "is missing");
const decision = z.strictObject({ id, note: z.string().trim().max(2000).optional() });
const requested = approvalSummary.extend({ duplicate: z.boolean().describe("The same payload was already pending") });

export const approvalOperations = {
  approval_request: {
    summary: "Ask a person to approve one exact action. Asking again for a pending action returns the same request",
    route: "POST /approvals",
    scope: "write",
    status: ({ duplicate }: z.infer<typeof requested>) => (duplicate ? 200 : 201),
    input: z.strictObject({
      kind: z.string().trim().min(1, "must not be blank").max(50).describe("Such as deploy or email"),
      title: z.string().trim().min(1, "must not be blank").max(300),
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
  approval_approve: {
    summary: "Approve a pending request. Only a person may, and never the one who asked",
    route: "POST /approvals/:id/approve",
    scope: "write",
    input: decision,
    output: approvalSummary,
  },
  approval_reject: {
    summary: "Reject a pending request. Only a person may, and never the one who asked",
    route: "POST /approvals/:id/reject",
    scope: "write",
    input: decision,
    output: approvalSummary,
  },
  approval_consume: {
    summary: "Use up your approval, just before you act. It works once, for the very payload that was approved",
    route: "POST /approvals/:id/consume",
    scope: "write",
    input: z.strictObject({ id, payload: payload.describe("The same JSON as in the request") }),
    verbatim: ["payload"],
    output: approvalSummary,
  },
  approval_withdraw: {
    summary: "Withdraw a request that is pending, or approved and unused",
    route: "POST /approvals/:id/withdraw",
    scope: "write",
    input: z.strictObject({ id }),
    output: approvalSummary,
  },
} satisfies Record<string, Contract>;
