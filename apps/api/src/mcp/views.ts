import type { ApprovalSummary, Goal, Plan, Task, TaskSummary } from "@muster/schema";
import type { Page } from "@muster/schema/operations/contract";
import { omit, pick, pickBy } from "es-toolkit";

// What an agent is shown of each answer: all that it acts on, and little else.

/** Leaves out what is null, false, zero or empty. */
function notable(fields: object): object {
  return pickBy(fields as Record<string, unknown>, (value) => (Array.isArray(value) ? value.length > 0 : !!value));
}

export function lines<Item>(line: (item: Item) => object): (page: Page<Item>) => Page<object> {
  return ({ items, next_cursor }) => ({ items: items.map(line), next_cursor });
}

export function taskLine(task: TaskSummary): object {
  return notable({
    ...pick(task, ["id", "title", "status", "kind", "urgency", "live", "assignee", "holder", "due", "labels"]),
    ...pick(task, ["blocked_by", "waiting_on", "start_at", "failures"]),
  });
}

export function taskReceipt(task: TaskSummary): object {
  return { ...taskLine(task), ...notable(pick(task, ["version", "lease_until", "notice"])) };
}

export function wholeTask(task: Task): object {
  return {
    ...notable({
      ...taskReceipt(task),
      ...pick(task, ["type", "deliverable", "parent", "skills", "estimate_minutes", "score", "reasons", "description"]),
      merged: task.merged,
      questions: task.audit?.questions,
      // Newest first, so that a cut loses the oldest.
      comments: task.comments.toReversed(),
      signals: task.signals.map((signal) => notable(pick(signal, ["source", "id", "url", "author", "quote"]))),
      links: task.links,
      similar: task.similar.filter(({ likely }) => likely).map((alike) => pick(alike, ["id", "title"])),
    }),
    ...pick(task, ["goal_chain", "goal_source"]),
  };
}

export function planOutline(plan: Plan): object {
  return { ...omit(plan, ["pushed"]), slots: plan.slots.map(notable) };
}

export function approvalLine(approval: ApprovalSummary): object {
  return notable(omit(approval, ["payload_hash", "created_at", "decided_at"]));
}

export function goalLine(goal: Goal): object {
  return omit(goal, ["why"]);
}
