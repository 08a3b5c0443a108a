import type { Task } from "@muster/schema";
import type { ReactNode } from "react";
import { may } from "../api/session.ts";
import { Avatar, Badge } from "../kit/marks.tsx";
import { dayAndTime, hoursAndMinutes, inWords } from "../kit/words.ts";
import * as pickers from "./pickers.tsx";
import { StatusIcon, UrgencyIcon } from "./task-marks.tsx";

interface Property {
  name: string;
  icon?(task: Task): ReactNode;
  value(task: Task): ReactNode;
  pick(task: Task): void;
}

const properties: Property[] = [
  {
    name: "Status",
    icon: ({ status }) => <StatusIcon status={status} />,
    value: ({ status, holder }) => `${inWords(status)}${holder ? `, held by ${holder}` : ""}`,
    pick: (task) => pickers.pickStatus([task]),
  },
  {
    name: "Urgency",
    icon: ({ urgency }) => <UrgencyIcon urgency={urgency} />,
    value: ({ urgency }) => inWords(urgency),
    pick: (task) => pickers.pickUrgency([task]),
  },
  {
    name: "Assignee",
    icon: ({ assignee }) => assignee && <Avatar name={assignee} />,
    value: ({ assignee }) => assignee,
    pick: (task) => pickers.pickAssignee([task]),
  },
  { name: "Due", value: ({ due }) => due && dayAndTime(due), pick: (task) => pickers.pickDue([task]) },
  { name: "Type", value: ({ type, kind }) => `${inWords(type)}, ${kind}`, pick: (task) => pickers.pickType([task]) },
  {
    name: "Estimate",
    value: ({ estimate_minutes }) => estimate_minutes && hoursAndMinutes(estimate_minutes),
    pick: (task) => pickers.pickEstimate([task]),
  },
  {
    name: "Labels",
    value: ({ labels }) => labels.length > 0 && labels.map((label) => <Badge key={label}>{label}</Badge>),
    pick: (task) => pickers.pickLabel([task]),
  },
  {
    name: "Goal",
    value: ({ goal_chain }) => goal_chain.map(({ title }) => title).join(" › "),
    pick: pickers.pickGoal,
  },
];

export function Properties({ task }: { task: Task }): ReactNode {
  return (
    <dl className="properties">
      {properties.map(({ name, icon, value, pick }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <button type="button" disabled={!may("task_edit")} onClick={() => pick(task)}>
              {icon && <span aria-hidden>{icon(task)}</span>}
              {value(task) || <span className="muted">None</span>}
            </button>
          </dd>
        </div>
      ))}
    </dl>
  );
}
