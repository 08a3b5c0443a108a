import { after, MINUTE, type Plan, type TaskSummary } from "@muster/schema";
import { CircleCheck, GripVertical, Pin, Users } from "lucide-react";
import { type CSSProperties, type ReactNode, useState } from "react";
import { now } from "../api/session.ts";
import { IconButton } from "../kit/button.tsx";
import { Badge } from "../kit/marks.tsx";
import { clockTime, hoursAndMinutes } from "../kit/words.ts";
import { hrefWith } from "../shell/route.ts";
import { markDone } from "../task/edits.ts";
import { UrgencyIcon } from "../task/task-marks.tsx";
import { type DayGrid, minutesBetween, minutesOf, PIXELS_A_MINUTE, type Placed } from "./day-grid.ts";
import { useDrag } from "./drag.ts";
import { pin, unpin } from "./pins.ts";

interface BlockProps {
  placed: Placed;
  plan: Plan;
  grid: DayGrid;
}

function boxOf({ placed: { slot, lane, lanes }, grid }: BlockProps, start = slot.start): CSSProperties {
  return {
    top: minutesBetween(grid.start, start) * PIXELS_A_MINUTE,
    height: Math.max(minutesOf(slot), 15) * PIXELS_A_MINUTE - 2,
    left: `${(lane / lanes) * 100}%`,
    width: `${100 / lanes}%`,
  };
}

function Span({ placed: { slot }, plan, start = slot.start }: BlockProps & { start?: string }): ReactNode {
  return (
    <time>
      {clockTime(start, plan.zone)}–{clockTime(after(start, minutesOf(slot) * MINUTE), plan.zone)}
    </time>
  );
}

/** A meeting, a break or a buffer. */
export function FixedBlock(props: BlockProps): ReactNode {
  const { slot } = props.placed;
  return (
    <li className={`block ${slot.type}`} style={boxOf(props)}>
      <p className="line">
        {slot.type === "meeting" && <Users />}
        <span className="fill">{slot.title}</span>
        <Span {...props} />
      </p>
    </li>
  );
}

interface TaskBlockProps extends BlockProps {
  id: string;
  task?: TaskSummary;
  isCurrent: boolean;
  isOwn: boolean;
  onFocus(): void;
}

export function TaskBlock(props: TaskBlockProps): ReactNode {
  const { placed, plan, id, task, isCurrent, isOwn, onFocus } = props;
  const { slot } = placed;
  // Counted from where the drag began, since the plan may move the block meanwhile.
  const [origin, setOrigin] = useState(slot.start);
  const drag = useDrag((minutes) => pin(plan, id, after(origin, minutes * MINUTE)));
  if (!drag.minutes && origin !== slot.start) setOrigin(slot.start);
  const start = after(origin, drag.minutes * MINUTE);
  const isMovable = isOwn && slot.end > now() && !task?.closed_at;
  const states = [task?.live && "live", task?.closed_at && "closed", drag.minutes && "dragged", isCurrent && "current"];
  return (
    <li className={`block work ${states.filter(Boolean).join(" ")}`} style={boxOf(props, start)}>
      <a
        href={hrefWith({ task: id })}
        data-row={placed.id}
        draggable={false}
        onFocus={onFocus}
        {...(isMovable && drag.handlers)}
      >
        <span className="line">
          <b className="fill">{slot.title}</b>
          {task?.live && <Badge colour="red">Live</Badge>}
          <Span {...props} start={start} />
        </span>
        {minutesOf(slot) >= 45 && (
          <span className="line facts">
            {task && <UrgencyIcon urgency={task.urgency} />}
            <span>{id}</span>
            <span>{hoursAndMinutes(minutesOf(slot))}</span>
            {task && <span className="fill">{task.reasons.join(" · ")}</span>}
          </span>
        )}
        {isMovable && <GripVertical className="grip" />}
      </a>
      {isMovable && slot.pinned && <IconButton icon={Pin} label={`Unpin ${id}`} onClick={() => unpin(plan, id)} />}
      {isOwn && task && !task.closed_at && (
        <button type="button" className="tick" aria-label={`Mark ${id} done`} onClick={() => markDone([task])}>
          <CircleCheck />
        </button>
      )}
    </li>
  );
}
