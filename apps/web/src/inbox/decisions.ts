import type { ApprovalSummary } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import type { Need } from "@muster/schema/operations/queue";
import type { UseQueryResult } from "@tanstack/react-query";
import { useRead } from "../api/read.ts";
import { me } from "../api/session.ts";
import { leaving } from "../api/write.ts";

export type InboxTask = Output<"inbox">["items"][number];

/** One question for a person. A task that raises several asks them one after another. */
export type Decision = { id: string; title: string; at: string } & (
  | { need: "approval"; approval: ApprovalSummary }
  | { need: Need; task: InboxTask }
);

const AT_A_TIME = 100;
/** Whether a task is real matters only if it is no copy. */
const ASKED_FIRST: Need[] = ["escalated", "probably_done", "duplicate", "triage"];

function decisionOn(task: InboxTask): Decision {
  const need = ASKED_FIRST.find((one) => task.needs.includes(one)) ?? "triage";
  return { id: task.id, title: task.title, at: task.opened_at, need, task };
}

/** Approvals first, since an agent waits for each. */
export function useDecisions(): { decisions: Decision[]; hasMore: boolean; read: UseQueryResult } {
  const read = useRead("inbox", { limit: AT_A_TIME });
  const pending = useRead("approval_list", { status: "pending", limit: AT_A_TIME });
  const gone = leaving.use();
  const approvals = (pending.data?.items ?? [])
    .filter(({ requester }) => requester !== me().name)
    .map((approval): Decision => ({ ...approval, at: approval.created_at, need: "approval", approval }));
  // Both lists or neither, or else the cursor would settle on whichever came first.
  const all =
    read.isPending || pending.isPending ? [] : [...approvals.reverse(), ...(read.data?.items ?? []).map(decisionOn)];
  return {
    decisions: all.filter(({ id }) => !gone.includes(id)),
    hasMore: Boolean(read.data?.next_cursor ?? pending.data?.next_cursor),
    read: pending.data ? read : pending,
  };
}
