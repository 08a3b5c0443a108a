import { type ApprovalStatus, type ApprovalSummary, approvalKey, type ErrorCode, MusterError } from "@muster/schema";
import type { ApprovalRow } from "@muster/schema/tables/approvals";
import { record } from "../journal/journal.ts";
import type { Call } from "../runtime/call.ts";
import { eventOf, type FoundApproval, requireApproval, summarizeApproval } from "./find.ts";

type Stage = ApprovalStatus | "consumed";

const WHAT_NEXT: Record<Stage, string> = {
  pending: "is still pending. Wait for a person to decide it.",
  approved: "is already approved.",
  consumed: "is already used. To act again, ask again.",
  rejected: "was rejected. Do not go ahead.",
  withdrawn: "was withdrawn. To go ahead, ask again.",
  expired: "has expired. To go ahead, ask again.",
};

export function refusal(code: ErrorCode, { id, status }: FoundApproval, words: string): MusterError {
  return new MusterError(code, `${approvalKey(id)} ${words}`, { status });
}

export interface Step {
  /** Names the event. */
  verb: Stage;
  from: Stage[];
  /** Throws if the caller may not take this step. */
  guard: (approval: FoundApproval) => void;
  change: Partial<Pick<ApprovalRow, "status" | "decided_by" | "decided_at" | "note" | "consumed_at">>;
}

/** Moves an approval on under its row's lock, so that of any rivals exactly one does. */
export async function takeStep(call: Call, id: number, { verb, from, guard, change }: Step): Promise<ApprovalSummary> {
  const { sql } = call;
  await sql`select from approvals where id = ${id} for update`;
  const approval = await requireApproval(call, id);
  guard(approval);
  const stage = approval.consumed_at ? "consumed" : approval.status;
  if (!from.includes(stage)) throw refusal("conflict", approval, WHAT_NEXT[stage]);
  await sql`update approvals set ${sql(change)} where id = ${id}`;
  await record(call, [eventOf(approval, verb)]);
  return summarizeApproval({ ...approval, ...change });
}
