import { type Instant, MINUTE, type Slot, toInstant } from "@muster/schema";
import { sumBy } from "es-toolkit";

/** Whole minutes since 1970. Every zone's offset is a multiple of the grid, so the grid is the same in all of them. */
export type Minute = number;

export interface Span {
  start: Minute;
  end: Minute;
}

/** A slot, in minutes. */
export interface Block extends Span, Omit<Slot, "start" | "end"> {}

export const GRID = 15;

export function toMinute(instant: Instant): Minute {
  return Math.floor(Date.parse(instant) / MINUTE);
}

export function upToGrid(minutes: number): number {
  return Math.ceil(minutes / GRID) * GRID;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function isWithin(span: Span, outer: Span): boolean {
  return span.start >= outer.start && span.end <= outer.end;
}

export function isSame(a: Block, b: Block): boolean {
  return a.start === b.start && a.end === b.end && a.type === b.type && a.task_id === b.task_id;
}

export function minutesIn(spans: Span[]): number {
  return sumBy(spans, ({ start, end }) => end - start);
}

export function inTimeOrder<T extends Span>(spans: T[]): T[] {
  return spans.toSorted((a, b) => a.start - b.start || a.end - b.end);
}

/** The parts of `span` that none of `taken` covers. */
export function gapsIn(span: Span, taken: Span[]): Span[] {
  const gaps: Span[] = [];
  let cursor = span.start;
  for (const { start, end } of inTimeOrder(taken)) {
    gaps.push({ start: cursor, end: Math.min(start, span.end) });
    cursor = Math.max(cursor, end);
  }
  return [...gaps, { start: cursor, end: span.end }].filter(({ start, end }) => start < end);
}

/** The gaps, each narrowed to the grid. */
export function gridGapsIn(span: Span, taken: Span[]): Span[] {
  return gapsIn(span, taken)
    .map(({ start, end }) => ({ start: upToGrid(start), end: Math.floor(end / GRID) * GRID }))
    .filter(({ start, end }) => start < end);
}

export function toBlock(slot: Slot): Block {
  return { ...slot, start: toMinute(slot.start), end: toMinute(slot.end) };
}

export function toSlot({ type, start, end, title, task_id, pinned }: Block): Slot {
  const slot = { type, start: toInstant(start * MINUTE), end: toInstant(end * MINUTE), title, task_id };
  return pinned ? { ...slot, pinned } : slot;
}
