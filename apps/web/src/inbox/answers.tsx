import type { ApprovalSummary } from "@muster/schema";
import type { Need } from "@muster/schema/operations/queue";
import { may, me } from "../api/session.ts";
import { changed, type Outcome, write } from "../api/write.ts";
import type { Command } from "../kit/commands.ts";
import { takeFocus } from "../kit/dialog.tsx";
import { Field, showForm } from "../kit/form.tsx";
import { dismiss, markDone, merge, snoozeADay } from "../task/edits.ts";
import { pickAssignee, pickSurvivor } from "../task/pickers.tsx";
import type { Decision, InboxTask } from "./decisions.ts";

/** An agent may act on a decision at once, so it cannot be undone, and takes a second key. */
function decide({ id, title }: ApprovalSummary, verb: "Approve" | "Reject"): void {
  const isYes = verb === "Approve";
  const options = { removes: [id], outcome: { said: `${id} ${isYes ? "approved" : "rejected"}` } };
  showForm(`${verb} ${id}?`, {
    action: verb,
    danger: !isYes,
    onSubmit: ({ text }) =>
      write(isYes ? "approval_approve" : "approval_reject", { id, note: text("note") || undefined }, options),
    children: (
      <>
        <p className="prose">{title}</p>
        <Field ref={takeFocus} label="Note for the requester (optional)" name="note" />
      </>
    ),
  });
}

/** A task that has another question to ask stays in the list. */
function leavesIfLast({ id, needs }: InboxTask): string[] {
  return needs.length > 1 ? [] : [id];
}

function accept({ id, needs }: InboxTask, label: string, outcome: Outcome): Command {
  return {
    label,
    keys: ["a"],
    run: () => write("task_accept", { id }, { removes: needs.includes("duplicate") ? [] : [id], outcome }),
  };
}

function duplicateAnswers(task: InboxTask): Command[] {
  const [{ id: other } = task, ...further] = task.duplicates;
  const options = {
    removes: further.length ? [] : leavesIfLast(task),
    outcome: changed(`${task.id} and ${other} kept apart`),
  };
  return [
    { label: `Merge into ${other}`, keys: ["m"], run: () => merge(task.id, other) },
    {
      label: "Keep both",
      keys: ["a"],
      run: () => write("task_link", { id: task.id, to: other, kind: "apart" }, options),
    },
  ];
}

const answers: Record<Need, (task: InboxTask) => Command[]> = {
  triage: (task) => [
    accept(task, "Accept", changed(`${task.id} accepted`)),
    { label: "Merge into", keys: ["m"], run: () => pickSurvivor(task) },
  ],
  duplicate: duplicateAnswers,
  probably_done: (task) => [
    { label: "Done", keys: ["e"], run: () => markDone([task]) },
    accept(task, "Keep open", { said: `${task.id} kept open` }),
  ],
  escalated: (task) => [{ label: "Reassign", keys: ["a"], run: () => pickAssignee([task]) }],
};

/** What the member may answer, the likeliest first. */
export function answersTo(decision: Decision): Command[] {
  if (decision.need === "approval") {
    if (!may("approval_approve") || me().kind !== "person") return [];
    return [
      { label: "Approve", keys: ["a"], run: () => decide(decision.approval, "Approve") },
      { label: "Reject", keys: ["d"], run: () => decide(decision.approval, "Reject") },
    ];
  }
  const { need, task } = decision;
  if (!may("task_edit")) return [];
  return [
    ...answers[need](task),
    { label: "Dismiss", keys: ["d"], run: () => dismiss([task]) },
    ...(need === "escalated" ? [] : [{ label: "Snooze", keys: ["s"], run: () => snoozeADay(task) }]),
  ];
}
