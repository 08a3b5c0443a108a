import type { Task } from "@muster/schema";
import { Ellipsis, X } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { CommandButton, IconButton } from "../kit/button.tsx";
import { useCommands } from "../kit/commands.ts";
import { Loaded, Scroller } from "../kit/layout.tsx";
import { choose } from "../kit/picker.tsx";
import { openTask } from "../shell/route.ts";
import { Activity } from "./activity.tsx";
import { AuditNotes, Factors } from "./judgement.tsx";
import { Properties } from "./properties.tsx";
import { Relations } from "./relations.tsx";
import { Sources } from "./sources.tsx";
import { taskCommands } from "./task-commands.ts";
import { Flags } from "./task-marks.tsx";
import { Description, MergedWords, Title } from "./wording.tsx";
import "./task.css";

const IN_THE_BAR = ["Done", "Claim", "Release", "Reopen"];

function close(): void {
  openTask(undefined);
}

export function TaskPanel({ id }: { id: string }): ReactNode {
  const read = useRead("task_why", { id }, { steady: true });
  const task = read.data;
  const commands = taskCommands(task ? [task] : []);
  // While the last task is still shown, a key must not act on it.
  useCommands("panel", [
    ...(read.isPlaceholderData ? [] : commands),
    { label: "Close the task", keys: ["Escape"], run: close },
  ]);
  return (
    <aside className="panel" aria-label="Task">
      <header className="bar">
        <span className="id fill">{task?.id ?? id}</span>
        {commands
          .filter(({ label }) => IN_THE_BAR.includes(label))
          .map((command) => (
            <CommandButton key={command.label} command={command} />
          ))}
        {commands.length > 1 && (
          <IconButton icon={Ellipsis} label="All actions" onClick={() => choose({ title: id, choices: commands })} />
        )}
        <IconButton icon={X} label="Close the task" onClick={close} />
      </header>
      <Loaded read={read}>
        {(shown) => (
          <Scroller key={shown.id} label={shown.id} className="task">
            <Title task={shown} />
            <Standing task={shown} />
            <Properties task={shown} />
            <Description task={shown} />
            <MergedWords task={shown} />
            <Sources task={shown} />
            <Factors task={shown} />
            <AuditNotes task={shown} />
            <Relations task={shown} />
            <Activity task={shown} />
          </Scroller>
        )}
      </Loaded>
    </aside>
  );
}

function Standing({ task }: { task: Task }): ReactNode {
  return (
    <>
      <div className="cluster">
        <Flags task={task} />
      </div>
      {task.notice && <p className="note amber">{task.notice}</p>}
      {task.waiting_on && <p className="note amber">Waits for: {task.waiting_on}</p>}
    </>
  );
}
