import type { Instant, Plan } from "@muster/schema";
import { useQueries } from "@tanstack/react-query";
import { uniq } from "es-toolkit";
import type { ReactNode } from "react";
import { queryOf } from "../api/read.ts";
import { now } from "../api/session.ts";
import { useCommands } from "../kit/commands.ts";
import { focusRow, useCursor } from "../kit/cursor.ts";
import { clockTime } from "../kit/words.ts";
import { followWithPanel, openTask } from "../shell/route.ts";
import { taskCommands } from "../task/task-commands.ts";
import { FixedBlock, TaskBlock } from "./block.tsx";
import { useNow } from "./clock.ts";
import { type DayGrid, freeStarts, minutesBetween, PIXELS_A_MINUTE, placeSlots } from "./day-grid.ts";
import { pickPinTime, unpin } from "./pins.ts";

/** The height of a label. An hour that near to the present gives way to it. */
const LABEL_MINUTES = 12;

function showInView(line: HTMLElement | null): void {
  line?.scrollIntoView({ block: "center" });
}

function NowLine({ grid, zone, time }: { grid: DayGrid; zone: string; time: Instant }): ReactNode {
  if (time < grid.start || time > grid.end) return null;
  return (
    <div ref={showInView} className="now" style={{ top: minutesBetween(grid.start, time) * PIXELS_A_MINUTE }}>
      <time>{clockTime(time, zone)}</time>
    </div>
  );
}

export function Timeline({ plan, grid, isOwn }: { plan: Plan; grid: DayGrid; isOwn: boolean }): ReactNode {
  const time = useNow();
  const blocks = placeSlots(plan.slots);
  const ids = uniq(plan.slots.flatMap(({ task_id }) => task_id ?? []));
  const reads = useQueries({ queries: ids.map((id) => queryOf("task_why", { id })) });
  const tasks = new Map(ids.map((id, place) => [id, reads[place]?.data]));
  const cursor = useCursor(
    blocks.filter(({ slot }) => slot.task_id && slot.end > time),
    (block) => {
      focusRow(block);
      followWithPanel(block.slot.task_id);
    },
  );
  const slot = cursor.row?.slot;
  const task = tasks.get(slot?.task_id ?? "");
  useCommands("view", [
    ...cursor.commands,
    task && { label: "Open the task", keys: ["Enter", "o"], run: () => openTask(task.id) },
    isOwn &&
      task && {
        label: "Pin at a time",
        keys: ["f"],
        run: () => pickPinTime(plan, task.id, freeStarts(plan, grid, task.id, now())),
      },
    isOwn && task && slot?.pinned && { label: "Unpin", keys: ["F"], run: () => unpin(plan, task.id) },
  ]);
  useCommands("row", taskCommands(task ? [task] : []));

  return (
    <div className="timeline" style={{ height: minutesBetween(grid.start, grid.end) * PIXELS_A_MINUTE }}>
      {grid.hours.map((hour, place) => (
        <div key={hour} className="hour" style={{ top: place * 60 * PIXELS_A_MINUTE }} aria-hidden>
          {Math.abs(minutesBetween(hour, time)) > LABEL_MINUTES && <time>{clockTime(hour, plan.zone)}</time>}
        </div>
      ))}
      <ol aria-label="Timeline">
        {blocks.map((placed) => {
          const { task_id } = placed.slot;
          const block = { placed, plan, grid };
          if (!task_id) return <FixedBlock key={placed.id} {...block} />;
          const state = { isOwn, isCurrent: placed === cursor.row, onFocus: () => cursor.moveTo(placed) };
          return <TaskBlock key={placed.id} id={task_id} task={tasks.get(task_id)} {...block} {...state} />;
        })}
      </ol>
      <NowLine grid={grid} zone={plan.zone} time={time} />
    </div>
  );
}
