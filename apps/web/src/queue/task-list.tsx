import type { TaskSummary } from "@muster/schema";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type ReactNode, useEffect, useRef } from "react";
import { prefetch } from "../api/read.ts";
import { may } from "../api/session.ts";
import { leaving } from "../api/write.ts";
import { useCommands } from "../kit/commands.ts";
import { focusRow, useCursor } from "../kit/cursor.ts";
import { followWithPanel, hrefWith, openTask, useRoute } from "../shell/route.ts";
import { taskCommands } from "../task/task-commands.ts";
import { SelectionBar, useSelection } from "./selection.tsx";
import { TaskLine } from "./task-line.tsx";
import type { TaskWindow } from "./task-window.ts";

const ROW_HEIGHT = 38;

interface TaskListProps {
  window: TaskWindow;
  onScroll(firstInView: number): void;
}

export function TaskList({ window: { offset, known, hasMore, tasks: all }, onScroll }: TaskListProps): ReactNode {
  const gone = leaving.use();
  const tasks = all.filter(({ id }) => !gone.includes(id));
  const count = known - (all.length - tasks.length);
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    onChange: ({ range }) => onScroll(range?.startIndex ?? 0),
  });
  const opened = useRoute().params.task;
  const cursor = useCursor(
    tasks,
    (task, place) => {
      rows.scrollToIndex(offset + place);
      focusRow(task);
      followWithPanel(task.id);
    },
    opened,
  );
  const selection = useSelection(tasks);
  const { startIndex = 0, endIndex = 0 } = rows.range ?? {};
  const isInView = offset + cursor.place >= startIndex && offset + cursor.place <= endIndex;
  // No key acts on a row that has been scrolled out of sight.
  const task = isInView ? cursor.row : undefined;
  const topRow = tasks[startIndex - offset + 1];
  const canSelect = may("task_edit_many");
  const successor = opened && gone.includes(opened) ? cursor.row?.id : undefined;
  useEffect(() => followWithPanel(successor), [successor]);
  const next = opened && tasks[cursor.place + 1]?.id;
  useEffect(() => void (next && prefetch("task_why", { id: next })), [next]);
  useCommands("view", [
    ...cursor.commands.map((move) => (task || !topRow ? move : { ...move, run: () => cursor.moveTo(topRow) })),
    task && { label: "Open the task", keys: ["Enter", "o"], run: () => openTask(task.id) },
    task && canSelect && { label: "Select", keys: ["x"], run: () => selection.toggle(task) },
    canSelect && { label: "Select all that are loaded", keys: ["X"], run: () => selection.set(tasks) },
  ]);
  useCommands("row", taskCommands(task ? [task] : []));

  const rowOf = (row: TaskSummary, index: number): ReactNode => (
    <li
      key={row.id}
      className={selection.has(row) ? "row selected" : "row"}
      style={{ height: ROW_HEIGHT, translate: `0 ${index * ROW_HEIGHT}px` }}
      aria-posinset={index + 1}
      aria-setsize={hasMore ? -1 : count}
      aria-current={row === cursor.row}
    >
      {canSelect && (
        <input
          type="checkbox"
          tabIndex={-1}
          aria-label={`Select ${row.id}`}
          checked={selection.has(row)}
          onChange={() => selection.toggle(row)}
        />
      )}
      <a
        href={hrefWith({ task: row.id })}
        data-row={row.id}
        tabIndex={row === (task ?? topRow) ? 0 : -1}
        onFocus={() => cursor.moveTo(row)}
      >
        <TaskLine task={row} />
      </a>
    </li>
  );

  return (
    <>
      <div ref={scroller} className="scroller">
        <ol
          className="rows"
          aria-label="Tasks"
          style={
            { height: rows.getTotalSize(), "--id-length": Math.max(...all.map(({ id }) => id.length)) } as CSSProperties
          }
        >
          {rows.getVirtualItems().map(({ index }) => {
            const row = tasks[index - offset];
            return row && rowOf(row, index);
          })}
        </ol>
      </div>
      {selection.tasks.length > 0 && <SelectionBar selection={selection} />}
    </>
  );
}
