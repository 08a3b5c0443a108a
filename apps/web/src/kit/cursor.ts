import { clamp } from "es-toolkit";
import { useState } from "react";
import type { Command } from "./commands.ts";

export interface Cursor<Row> {
  row: Row | undefined;
  /** Its place among the rows. */
  place: number;
  moveTo(row: Row): void;
  commands: Command[];
}

/**
 * The row that keys act on. It stays with its row when others move the list about, so that no key hits a row that has
 * just arrived. When its row leaves, it goes to the one that took the place.
 */
export function useCursor<Row extends { id: string }>(
  rows: Row[],
  onMove: (row: Row, place: number) => void,
  startAt?: string,
): Cursor<Row> {
  const [last, setLast] = useState<{ id?: string; place: number }>({ id: startAt, place: 0 });
  const found = rows.findIndex(({ id }) => id === last.id);
  const place = found >= 0 ? found : Math.max(0, Math.min(last.place, rows.length - 1));
  const row = rows[place];
  if (row && (row.id !== last.id || place !== last.place)) setLast({ id: row.id, place });

  const moveTo = ({ id }: Row): void => setLast({ id, place });
  const step = (by: number): void => {
    const next = clamp(place + by, 0, rows.length - 1);
    if (!rows[next]) return;
    moveTo(rows[next]);
    onMove(rows[next], next);
  };
  const commands = [
    { label: "Next", keys: ["j", "ArrowDown"], moves: true, run: () => step(1) },
    { label: "Previous", keys: ["k", "ArrowUp"], moves: true, run: () => step(-1) },
  ];
  return { row, place, moveTo, commands };
}

/** Takes the focus to a row, which also scrolls to it and has a screen reader say it. */
export function focusRow({ id }: { id: string }): void {
  document.querySelector<HTMLElement>(`[data-row="${CSS.escape(id)}"]`)?.focus();
}
