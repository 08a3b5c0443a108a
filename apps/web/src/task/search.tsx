import { api } from "../api/read.ts";
import type { Choice } from "../kit/picker.tsx";
import { StatusIcon } from "./task-marks.tsx";

/** For a picker: the tasks that a text finds. */
export function searchTasks(pick: (id: string) => unknown, except?: string): (text: string) => Promise<Choice[]> {
  return async (q) => {
    const { items } = await api("task_search", { q, limit: 12 });
    return items
      .filter(({ id }) => id !== except)
      .map(({ id, title, status }) => ({
        label: title,
        hint: id,
        icon: <StatusIcon status={status} />,
        run: () => pick(id),
      }));
  };
}
