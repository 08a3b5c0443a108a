import type { Candidate, Member } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";

export const FAILURES_BORNE = 3;
const AGENT_OK = "agent-ok";

type Offerable = Omit<TaskRow, "offered_to">;

/** A label from a source does not count: whoever files an issue can often choose its labels. */
function isVouchedFor({ created_by, overrides }: Offerable): boolean {
  return overrides.labels?.[AGENT_OK] ?? created_by !== null;
}

function isAssignedOnPurpose({ overrides }: Offerable, candidates: Candidate[]): boolean {
  const inTracker = candidates.some(({ role, assignee }) => assignee && (role === "item" || role === "review"));
  return inTracker || overrides.assignee !== undefined;
}

/** Who may take a task next, as one word that an index can hold. `?name` is an assignment that only prose made. */
export function offeredTo(
  task: Offerable,
  { blocked, candidates }: { blocked: boolean; candidates: Candidate[] },
): string | null {
  const isWaiting = blocked || task.waiting_on !== null || task.failures >= FAILURES_BORNE;
  if (isWaiting || task.holder !== null || (task.status !== "todo" && task.status !== "backlog")) return null;
  if (task.assignee === null) return isVouchedFor(task) ? "anyone" : "people";
  return `${isVouchedFor(task) || isAssignedOnPurpose(task, candidates) ? "@" : "?"}${task.assignee}`;
}

/** The values of `offeredTo` that include a member. Outside text never starts an agent by itself. */
export function offersFor({ name, kind }: Pick<Member, "name" | "kind">): string[] {
  return ["anyone", `@${name}`, ...(kind === "person" ? ["people", `?${name}`] : [])];
}
