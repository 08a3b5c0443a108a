import type { Approval, ApprovalSummary } from "@muster/schema";
import { paragraph, section, sections, table } from "./table.ts";
import { renderHeadline } from "./tasks.ts";
import { dateAndTime } from "./text.ts";

function stateOf({ status, consumed_at }: ApprovalSummary): string {
  return consumed_at ? "used" : status;
}

export function renderOutcome(approval: ApprovalSummary): string {
  return `${renderHeadline(approval)}: ${stateOf(approval)}`;
}

export function renderApprovals(approvals: ApprovalSummary[]): string {
  if (!approvals.length) return "No approval requests.";
  return table(approvals, [
    { heading: "ID", cell: ({ id }) => id, style: () => "cyan" },
    { heading: "STATE", cell: stateOf, style: ({ status }) => (status === "pending" ? "yellow" : undefined) },
    { heading: "KIND", cell: ({ kind }) => kind, most: 14 },
    { heading: "REQUEST", cell: ({ title }) => title, fills: true },
    { heading: "BY", cell: ({ requester }) => requester, most: 14 },
    { heading: "TASK", cell: ({ task_id }) => task_id, needs: 70 },
  ]);
}

export function renderApproval(approval: Approval, zone: string): string {
  const { kind, requester, task_id, expires_at, decided_by, note } = approval;
  const facts = [
    `${kind}, asked by ${requester} at ${dateAndTime(approval.created_at, zone)}`,
    task_id && `for ${task_id}`,
    expires_at && `void from ${dateAndTime(expires_at, zone)}`,
    decided_by && `decided by ${decided_by}${note ? `: ${note}` : ""}`,
  ];
  return sections(
    `${renderOutcome(approval)}\n${paragraph(facts.filter(Boolean).join(" · "), 0)}`,
    section(`Payload (SHA-256 ${approval.payload_hash})`, [paragraph(approval.display)]),
  );
}
