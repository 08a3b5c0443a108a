import { type ApprovalSummary, approvalKey, taskKey } from "@muster/schema";
import type { ApprovalRow } from "@muster/schema/tables";
import { omit } from "es-toolkit";
import { type NewEvent, record } from "../journal/journal.ts";
import { type Context, type SystemContext, transact } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { reveal } from "./payload.ts";

export type FoundApproval = Omit<ApprovalRow, "payload"> & { owner: string | null };

export function summarizeApproval(approval: FoundApproval): ApprovalSummary {
  return {
    ...omit(approval, ["owner"]),
    id: approvalKey(approval.id),
    kind: reveal(approval.kind),
    title: reveal(approval.title),
    task_id: approval.task_id ? taskKey(approval.task_id) : null,
  };
}

export function eventOf(approval: FoundApproval, verb: string): NewEvent {
  const { id, kind, title, requester, payload_hash } = summarizeApproval(approval);
  return {
    type: `approval.${verb}`,
    task_id: approval.task_id ?? undefined,
    owner: approval.owner,
    data: { id, kind, title, requester, payload_hash },
  };
}

/** Marks and journals the approvals whose time is up. No rule waits for this: readers check the time themselves. */
export function expireApprovals(context: Context): Promise<void> {
  return transact<SystemContext, void>({ ...asSystem(context), actor: null }, async (muster) => {
    const { store, now } = muster;
    const ids = await store.approvals.expireOverdue(now);
    if (!ids.length) return;
    const events = (await store.approvals.withIds(ids, now)).map((approval) => eventOf(approval, "expired"));
    await record(muster, events);
  });
}
