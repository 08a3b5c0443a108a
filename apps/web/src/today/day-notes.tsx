import type { Plan } from "@muster/schema";
import { moreTasks } from "@muster/schema/words";
import { mapValues } from "es-toolkit";
import { Pin } from "lucide-react";
import type { ReactNode } from "react";
import { now } from "../api/session.ts";
import { IconButton } from "../kit/button.tsx";
import { Section } from "../kit/layout.tsx";
import { Badge, type Colour } from "../kit/marks.tsx";
import { Totals } from "../kit/totals.tsx";
import { dayName, hoursAndMinutes, inWords } from "../kit/words.ts";
import { TaskLink } from "../task/task-marks.tsx";
import { type DayGrid, freeStarts } from "./day-grid.ts";
import { Focus } from "./focus.tsx";
import { pickPinTime } from "./pins.ts";
import { Waiting } from "./waiting.tsx";
import { minutesFor } from "./week.tsx";

const loadColours: Record<Plan["load"], Colour> = { healthy: "green", moderate: "amber", overloaded: "red" };
const totals = { Work: "task", Meetings: "meeting", Buffer: "buffer" } as const;

function Reasons({ title, notes, colour }: { title: string; notes: Plan["at_risk"]; colour: string }): ReactNode {
  if (!notes.length) return null;
  return (
    <Section title={title}>
      <ul className="notes">
        {notes.map(({ task_id, title, reason }) => (
          <li key={task_id}>
            <TaskLink id={task_id} title={title} />
            <p className={`small ${colour}`}>{inWords(reason)}</p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function DayNotes({ plan, grid, isOwn }: { plan: Plan; grid: DayGrid; isOwn: boolean }): ReactNode {
  return (
    <div className="day-notes">
      <Focus plan={plan} />
      <Section title="Load" aside={<Badge colour={loadColours[plan.load]}>{inWords(plan.load)}</Badge>}>
        <Totals of={mapValues(totals, (type) => hoursAndMinutes(minutesFor(type, plan)))} />
        {plan.recommendations.map((advice) => (
          <p key={advice} className="note">
            {advice}
          </p>
        ))}
      </Section>
      <Reasons title="Deadlines at risk" notes={plan.at_risk} colour="red" />
      <Reasons title="Pushed" notes={plan.pushed} colour="muted" />
      {plan.overflow.length > 0 && (
        <Section title="Does not fit">
          <ul className="notes">
            {plan.overflow.map(({ task_id, title, minutes, date }) => (
              <li key={task_id} className="line">
                <div className="fill">
                  <TaskLink id={task_id} title={title} />
                  <p className="muted small">
                    {hoursAndMinutes(minutes)} · {date ? dayName(date) : "No room soon"}
                  </p>
                </div>
                {isOwn && (
                  <IconButton
                    icon={Pin}
                    label={`Pin ${task_id} in this day`}
                    onClick={() => pickPinTime(plan, task_id, freeStarts(plan, grid, task_id, now()))}
                  />
                )}
              </li>
            ))}
          </ul>
          {plan.more > 0 && <p className="muted small">And {moreTasks(plan, "more ready task")}.</p>}
        </Section>
      )}
      {isOwn && <Waiting />}
    </div>
  );
}
