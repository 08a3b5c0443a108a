import { z } from "zod";

export const approvalStatuses = ["pending", "approved", "rejected", "withdrawn", "expired"] as const;
export type ApprovalStatus = (typeof approvalStatuses)[number];

/** A request as lists show it. Its words have their invisible characters spelt out. */
export const approvalSummary = z.object({
  id: z.string(),
  kind: z.string(),
  title: z.string(),
  status: z.enum(approvalStatuses),
  task_id: z.string().nullable(),
  requester: z.string(),
  payload_hash: z.string().describe("SHA-256 of the payload's canonical form (RFC 8785), in hex"),
  created_at: z.string(),
  expires_at: z.string().nullable(),
  decided_by: z.string().nullable(),
  decided_at: z.string().nullable(),
  note: z.string().nullable().describe("The decider's"),
  consumed_at: z.string().nullable(),
});
export type ApprovalSummary = z.infer<typeof approvalSummary>;

export const approval = approvalSummary.extend({
  payload: z.unknown(),
  display: z.string().describe("The whole payload as text for a decider, with nothing invisible in it"),
});
export type Approval = z.infer<typeof approval>;

export function approvalKey(number: number): string {
  return `AP-${number}`;
}
