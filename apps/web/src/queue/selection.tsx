import type { TaskSummary } from "@muster/schema";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { leaving } from "../api/write.ts";
import { CommandButton, IconButton } from "../kit/button.tsx";
import { useCommands } from "../kit/commands.ts";
import { taskCommands } from "../task/task-commands.ts";

const IN_THE_BAR = 6;

export interface Selection {
  tasks: TaskSummary[];
  has(task: TaskSummary): boolean;
  toggle(task: TaskSummary): void;
  set(tasks: TaskSummary[]): void;
}

/** A task stays selected when it is scrolled out of `inView`, and not when it leaves the list. */
export function useSelection(inView: TaskSummary[]): Selection {
  const [chosen, set] = useState<TaskSummary[]>([]);
  const gone = leaving.use();
  if (chosen.some(({ id }) => gone.includes(id))) set(chosen.filter(({ id }) => !gone.includes(id)));
  const tasks = chosen.map((task) => inView.find(({ id }) => id === task.id) ?? task);
  const has = (task: TaskSummary): boolean => tasks.some(({ id }) => id === task.id);
  const toggle = (task: TaskSummary): void =>
    set(has(task) ? tasks.filter(({ id }) => id !== task.id) : [...tasks, task]);
  return { tasks, has, toggle, set };
}

export function SelectionBar({ selection }: { selection: Selection }): ReactNode {
  const clear = (): void => selection.set([]);
  const commands = taskCommands(selection.tasks);
  useCommands("selection", [...commands, { label: "Clear the selection", keys: ["Escape"], run: clear }]);
  return (
    <div className="selection-bar" role="toolbar" aria-label="Selected tasks">
      <b>{selection.tasks.length} selected</b>
      {commands.slice(0, IN_THE_BAR).map((command) => (
        <CommandButton key={command.label} command={command} tone="quiet" />
      ))}
      <IconButton icon={X} label="Clear the selection" onClick={clear} />
    </div>
  );
}
