import type { TaskSummary } from "@muster/schema";
import { may, me } from "../api/session.ts";
import { changed, write } from "../api/write.ts";
import type { Command } from "../kit/commands.ts";
import { confirm } from "../kit/form.tsx";
import { dismiss, edit, markDone } from "./edits.ts";
import * as pickers from "./pickers.tsx";

function forAny(tasks: TaskSummary[]): Command[] {
  const pinned = !tasks.every((task) => task.pinned);
  return [
    { label: "Done", keys: ["e"], run: () => markDone(tasks) },
    { label: "Dismiss", keys: ["d"], run: () => dismiss(tasks) },
    { label: "Snooze", keys: ["s"], run: () => pickers.pickSnooze(tasks) },
    { label: "Assign", keys: ["a"], run: () => pickers.pickAssignee(tasks) },
    { label: "Urgency", keys: ["p"], run: () => pickers.pickUrgency(tasks) },
    { label: "Label", keys: ["l"], run: () => pickers.pickLabel(tasks) },
    { label: "Status", keys: ["t"], run: () => pickers.pickStatus(tasks) },
    { label: "Due date", keys: ["D"], run: () => pickers.pickDue(tasks) },
    { label: "Estimate", keys: ["E"], run: () => pickers.pickEstimate(tasks) },
    { label: "Type or kind", run: () => pickers.pickType(tasks) },
    {
      label: pinned ? "Pin to the top of the queue" : "Unpin from the top",
      run: () => edit(tasks, { pinned }, pinned ? "pinned" : "unpinned"),
    },
  ];
}

function forOne(task: TaskSummary): Command[] {
  const { id } = task;
  const claim = {
    label: "Claim",
    keys: ["i"],
    run: () => write("task_claim", { id }, { outcome: changed(`${id} claimed`) }),
  };
  const release = {
    label: "Release",
    keys: ["i"],
    run: () => write("task_release", { id }, { outcome: changed(`${id} released`) }),
  };
  const share = (): void =>
    confirm(`Share ${id}?`, "Everyone in the team will see it. This cannot be undone.", "Share", () =>
      write("task_share", { id }),
    );
  return [
    ...(task.holder === me().name ? [release] : task.holder ? [] : [claim]),
    { label: "Merge into", keys: ["m"], run: () => pickers.pickSurvivor(task) },
    { label: "Wait for", keys: ["b"], run: () => pickers.pickPrerequisite(task) },
    { label: "Goal", keys: ["g"], run: () => pickers.pickGoal(task) },
    ...(task.private ? [{ label: "Share with the team", run: share }] : []),
  ];
}

/** All that the member may do to these tasks, the most common first. */
export function taskCommands(tasks: TaskSummary[]): Command[] {
  const [first] = tasks;
  if (!first || !may("task_edit")) return [];
  if (tasks.every(({ closed_at }) => closed_at)) {
    return [{ label: "Reopen", keys: ["r"], run: () => edit(tasks, { status: "todo" }, "reopened") }];
  }
  return [...forAny(tasks), ...(tasks.length === 1 ? forOne(first) : [])];
}
