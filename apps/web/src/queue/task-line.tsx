import type { TaskSummary } from "@muster/schema";
import { uniq } from "es-toolkit";
import { memo, type ReactNode } from "react";
import { Avatar, Badge } from "../kit/marks.tsx";
import { DueDay, Flags, SignalIcon, StatusIcon, UrgencyIcon } from "../task/task-marks.tsx";

const LABELS_SHOWN = 2;

/** What a row of the queue says. Scrolling does not draw it again. */
export const TaskLine = memo(function TaskLine({ task }: { task: TaskSummary }): ReactNode {
  return (
    <>
      <UrgencyIcon urgency={task.urgency} />
      <span className="id">{task.id}</span>
      <StatusIcon status={task.status} />
      <span className="name">{task.title}</span>
      <span className="flags">
        <Flags task={task} />
      </span>
      <span className="fill reasons">{task.reasons.join(" · ")}</span>
      <span className="extras">
        {task.labels.slice(0, LABELS_SHOWN).map((label) => (
          <Badge key={label}>{label}</Badge>
        ))}
        {uniq(task.signals.map(({ kind }) => kind)).map((kind) => (
          <SignalIcon key={kind} kind={kind} />
        ))}
      </span>
      <span className="due">
        <DueDay task={task} />
      </span>
      <span className="figure">{task.score.toFixed(1)}</span>
      <Avatar name={task.assignee} />
    </>
  );
});
