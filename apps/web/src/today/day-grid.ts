import {
  after,
  atWallTime,
  HOUR,
  type Instant,
  localDate,
  MINUTE,
  type Plan,
  type Slot,
  type WorkingHours,
} from "@muster/schema";
import { range } from "es-toolkit";

export const PIXELS_A_MINUTE = 1.45;
/** Blocks start on a quarter hour. */
export const STEP = 15;

export function minutesBetween(start: Instant, end: Instant): number {
  return (Date.parse(end) - Date.parse(start)) / MINUTE;
}

export function minutesOf({ start, end }: Slot): number {
  return minutesBetween(start, end);
}

export interface DayGrid {
  start: Instant;
  end: Instant;
  /** Each full hour, the last included. */
  hours: Instant[];
  /** The quarter hours of the working day. */
  quarters: Instant[];
}

/** The working hours and any meeting outside them, from a full hour to a full hour. */
export function gridOf({ date, zone, slots }: Plan, working: WorkingHours): DayGrid {
  const [opens, closes] = [atWallTime(`${date}T${working.start}`, zone), atWallTime(`${date}T${working.end}`, zone)];
  const [first = "", ...later] = [opens, closes, ...slots.flatMap(({ start, end }) => [start, end])].sort();
  const start = after(first, -(minutesBetween(atWallTime(localDate(first, zone), zone), first) % 60) * MINUTE);
  const length = Math.ceil(minutesBetween(start, later.at(-1) ?? first) / 60);
  const steps = range(0, length * 60 + 1, STEP).map((minutes) => after(start, minutes * MINUTE));
  return {
    start,
    end: after(start, length * HOUR),
    hours: steps.filter((_, place) => (place * STEP) % 60 === 0),
    quarters: steps.filter((time) => opens <= time && time < closes),
  };
}

/** The quarter hours still to come at which no meeting and no other task's pin is under way. */
export function freeStarts({ slots }: Plan, grid: DayGrid, task: string | null, now: Instant): Instant[] {
  const fixed = slots.filter((slot) => slot.type === "meeting" || (slot.pinned && slot.task_id !== task));
  return grid.quarters.filter((time) => time >= now && !fixed.some(({ start, end }) => start <= time && time < end));
}

export interface Placed {
  id: string;
  slot: Slot;
  lane: number;
  lanes: number;
}

/** Meetings that overlap stand side by side. A task's block keeps its id when it moves. */
export function placeSlots(slots: Slot[]): Placed[] {
  const placed: Placed[] = [];
  let group: Placed[] = [];
  for (const slot of slots.toSorted((a, b) => a.start.localeCompare(b.start))) {
    const beside = group.filter((other) => other.slot.end > slot.start);
    if (!beside.length) group = [];
    const lane = range(beside.length + 1).find((free) => beside.every((other) => other.lane !== free)) ?? 0;
    const earlier = placed.filter((other) => other.slot.task_id === slot.task_id).length;
    const block = { id: `${slot.task_id ?? "slot"}.${earlier}`, slot, lane, lanes: 1 };
    placed.push(block);
    group.push(block);
    for (const member of group) member.lanes = Math.max(...group.map((other) => other.lane)) + 1;
  }
  return placed;
}
