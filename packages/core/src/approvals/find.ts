import { type ApprovalSummary, approvalKey, MusterError, taskKey } from "@muster/schema";
import type { ApprovalRow } from "@muster/schema/tables/approvals";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { omit } from "es-toolkit";
import type { NewEvent } from "../journal/journal.ts";
import type { Fragment } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { renewLease } from "../tasks/update.ts";
import { reveal } from "./payload.ts";

export type FoundApproval = Omit<ApprovalRow, "payload"> & { owner: string | null };

/** Holds for the rows of `approvals` whose time is up, and that are not yet marked so. */
export function lapsed({ sql, now }: Context): Fragment {
  return sql`approvals.status in ('pending', 'approved') and consumed_at is null and expires_at <= ${now}`;
}

/**
 * Approvals as they stand now. One is as private as the task that it was asked on, whatever that was merged into. If
 * the task is erased, only its requester still sees it.
 */
export function currentApprovals(context: Context): Fragment {
  return context.sql`(
    select approvals.id, approvals.kind, approvals.title, coalesce(survivor, task_id) as task_id, requester,
      case when ${lapsed(context)} then 'expired' else approvals.status end as status,
      payload_hash, approvals.created_at, expires_at, decided_by, decided_at, note, consumed_at,
      case
        when task_id is null or tasks.id is not null then tasks.owner
        when merges.id is not null then parts -> 'task' ->> 'owner'
        else requester end as owner
    from approvals left join tasks on tasks.id = task_id left join merges on merges.id = task_id) approvals`;
}

/** The newest approvals that meet a condition and that the actor may see. */
export function findApprovals(context: Context, condition: Fragment, limit: number): Promise<FoundApproval[]> {
  return context.sql<FoundApproval[]>`
    select * from ${currentApprovals(context)}
    where ${condition} and ${visible(context, "approvals")} order by id desc limit ${limit}`;
}

/** To attend to a request is to work on its task, so this renews the actor's lease on that. */
export async function requireApproval(context: Context, id: number): Promise<FoundApproval> {
  const [approval] = await findApprovals(context, context.sql`id = ${id}`, 1);
  if (!approval) throw new MusterError("not_found", `There is no approval request ${approvalKey(id)}.`);
  const [task] = await context.sql<TaskRow[]>`select * from tasks where id = ${approval.task_id}`;
  if (task) await renewLease(context, task);
  return approval;
}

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
