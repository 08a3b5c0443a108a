import { addDays, isClosed, type TaskSummary } from "@muster/schema";
import type { Input } from "@muster/schema/operations/index";
import { changed, write } from "../api/write.ts";
import { complain } from "../kit/toasts.tsx";
import { dayName, today } from "../kit/words.ts";

export type Edit = Omit<Input<"task_edit_many">, "ids">;

export function nameOf(tasks: { id: string }[]): string {
  return tasks.length > 1 ? `${tasks.length} tasks` : (tasks[0]?.id ?? "");
}

/** One edit to one task or many, as one step to undo. `effect` follows their name in the confirmation. */
export function edit(
  tasks: TaskSummary[],
  fields: Edit,
  effect: string,
  leaves = fields.status && isClosed(fields.status),
): Promise<unknown> {
  const ids = tasks.map(({ id }) => id);
  const versions = new Map(tasks.map(({ id, version }) => [id, version]));
  return write(
    "task_edit_many",
    { ids, ...fields },
    {
      removes: leaves ? ids : [],
      outcome({ items, refused }) {
        if (refused[0])
          complain(`${refused[0].message}${refused[1] ? ` ${refused.length - 1} more were refused.` : ""}`);
        // An edit that changed nothing is no step, and its undo would take back the one before.
        const edited = items.filter(({ id, version }) => version !== versions.get(id));
        return edited.length ? changed(`${nameOf(edited)} ${effect}`) : {};
      },
    },
  );
}

export function markDone(tasks: TaskSummary[]): Promise<unknown> {
  return edit(tasks, { status: "done" }, "done");
}

export function dismiss(tasks: TaskSummary[]): Promise<unknown> {
  return edit(tasks, { status: "dismissed" }, "dismissed");
}

export function snoozeADay(task: TaskSummary): Promise<unknown> {
  const tomorrow = addDays(today(), 1);
  return edit([task], { start_at: tomorrow }, `snoozed until ${dayName(tomorrow).toLowerCase()}`, true);
}

export function merge(id: string, into: string, removes = [id]): Promise<unknown> {
  return write("task_merge", { id, into }, { removes, outcome: changed(`${id} merged into ${into}`) });
}
