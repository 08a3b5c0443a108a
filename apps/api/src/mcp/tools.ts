import type { OperationName, Operations, Output } from "@muster/schema/operations/index";
import { omit, pick } from "es-toolkit";
import { approvalLine, goalLine, lines, planOutline, taskLine, taskReceipt, wholeTask } from "./views.ts";

/** What a write does. One that `overwrites` may replace or close something; with `once`, a repeat changes nothing. */
export type Effect = "adds" | "overwrites" | "overwrites once";

/** An operation as an agent is offered it. Its scope, its arguments' shapes and its rules are the contract's. */
export interface Tool<Name extends OperationName = OperationName> {
  operation: Name;
  /** Called in its place when there is no `id`. */
  withoutId?: OperationName;
  /** The contract's summary, by default. */
  description?: string;
  /** The arguments that are listed. The contract's others work too. */
  takes: (keyof Operations[Name]["input"]["shape"])[];
  /** Those that are listed as required, if not the contract's. */
  needs?: string[];
  /** The tool's own names for some of them. */
  names?: Record<string, string>;
  /** None, for a read. */
  effect?: Effect;
  /** Its answer also has `warnings` while triage is held up, since it would look complete without them. */
  warns?: boolean;
  view?: (output: Output<Name>) => object;
  /** The fields that an answer may cut short, and that can be read whole, in parts. */
  long?: (keyof Output<Name>)[];
}

export type AnyTool = Omit<Tool, "takes" | "view" | "long"> & {
  takes: string[];
  view?: (output: never) => object;
  long?: string[];
};

function tool<Name extends OperationName>(operation: Name, fields: Omit<Tool<Name>, "operation">): AnyTool {
  return { operation, ...fields } as AnyTool;
}

const page = ["limit", "cursor"] as const;
const held = ["id", "claim_token"] as const;

/** No tool decides an approval, manages members or touches a token. */
export const tools: Record<string, AnyTool> = {
  task_digest: tool("task_digest", { takes: ["since"], warns: true }),
  task_next: tool("task_next", {
    takes: [...page],
    warns: true,
    view: lines((task) => ({ ...taskLine(task), ...pick(task, ["goal_chain", "goal_source"]) })),
  }),
  task_list: tool("task_list", {
    takes: ["where", "all", "status", "assignee", "label", "urgency", "kind", "goal", "due", ...page],
    warns: true,
    view: lines(taskLine),
  }),
  task_search: tool("task_search", { takes: ["q", ...page], warns: true, view: lines(taskLine) }),
  task_show: tool("task_show", {
    description: "Show a task with its sources, comments and goals",
    takes: ["id"],
    view: wholeTask,
    long: ["description", "comments", "signals", "links"],
  }),
  plan_show: tool("plan_show", {
    takes: ["date", "member"],
    warns: true,
    view: planOutline,
    long: ["slots", "overflow"],
  }),
  agent_list: tool("member_list", {
    takes: ["q", ...page],
    view: lines((member) => omit(member, ["aliases", "zone", "hours"])),
  }),

  task_add: tool("task_add", {
    description: "Add a task. The answer names its likely duplicates in `similar`",
    takes: ["text", "description", "kind", "urgency", "assignee", "due", "labels", "parent", "discovered_from"],
    needs: ["text"],
    effect: "adds",
    view: (task) => ({ ...taskReceipt(task), similar: task.similar.filter(({ likely }) => likely) }),
  }),
  task_capture: tool("task_capture", {
    takes: ["text", "source", "severity", "client_key"],
    warns: true,
    effect: "adds",
  }),
  task_edit: tool("task_edit", {
    takes: [
      ...(["id", "title", "description", "status", "urgency", "assignee", "due", "estimate_minutes"] as const),
      ...(["add_labels", "remove_labels", "start_at", "version"] as const),
    ],
    effect: "overwrites",
    view: taskReceipt,
  }),
  task_claim: tool("task_claim", {
    description:
      "Claim a task before you work on it; with no id, the best ready one. A claim lasts 30 minutes from your last call on the task",
    withoutId: "task_claim_next",
    takes: ["id"],
    needs: [],
    effect: "adds",
    view: (task) => ({ claim_token: task.claim_token ?? undefined, ...wholeTask(task) }),
  }),
  task_done: tool("task_done", { takes: [...held, "note"], effect: "overwrites once", view: taskReceipt }),
  task_dismiss: tool("task_dismiss", { takes: [...held, "reason"], effect: "overwrites once", view: taskReceipt }),
  task_release: tool("task_release", { takes: [...held, "note"], effect: "overwrites once", view: taskReceipt }),
  task_fail: tool("task_fail", { takes: [...held, "reason", "outage"], effect: "overwrites", view: taskReceipt }),
  task_comment: tool("task_comment", { takes: ["id", "text"], effect: "adds", view: taskReceipt }),
  task_promote: tool("task_promote", { takes: ["id"], effect: "overwrites once", view: taskReceipt }),
  task_depend: tool("task_depend", {
    takes: ["id", "on", "remove"],
    names: { id: "task" },
    effect: "overwrites once",
    view: taskReceipt,
  }),
  task_plan: tool("task_plan", {
    takes: ["id", "subtasks"],
    effect: "adds",
    view: (task) => ({ ...taskReceipt(task), subtasks: task.subtasks.map(({ id }) => id) }),
  }),
  task_merge: tool("task_merge", { takes: ["id", "into"], effect: "overwrites once", view: taskReceipt }),

  approval_request: tool("approval_request", {
    takes: ["kind", "title", "payload", "task", "expires_at"],
    effect: "adds",
  }),
  approval_list: tool("approval_list", { takes: ["status", "task", ...page], view: lines(approvalLine) }),
  approval_status: tool("approval_show", {
    description: "Say whether a person has decided a request. Act only after approval_consume succeeds",
    takes: ["id"],
    view: (approval) => omit(approval, ["payload", "display"]),
    long: ["payload"],
  }),
  approval_consume: tool("approval_consume", { takes: ["id", "payload"], effect: "overwrites" }),
  approval_withdraw: tool("approval_withdraw", { takes: ["id"], effect: "overwrites once" }),

  goal_list: tool("goal_list", { takes: ["status", ...page], view: lines(goalLine) }),
  goal_show: tool("goal_show", {
    takes: ["id"],
    view: (goal) => ({ ...goal, children: goal.children.map(goalLine), tasks: goal.tasks.map(taskLine) }),
  }),
  goal_link: tool("goal_link", { takes: ["task", "goal"], names: { task: "id" }, effect: "overwrites once" }),
};
