import sortedIndexBy from "es-toolkit/compat/sortedIndexBy";
import { GRID, type Minute } from "./block.ts";
import { type Day, freeTime, workIn } from "./day.ts";
import { type Job, progressIn } from "./jobs.ts";

/** A free quarter of an hour. */
export interface Cell {
  start: Minute;
  /** Free cells in a row from this one on. */
  run: number;
  /** The tasks that its day already has. */
  booked: Set<string | null>;
}

/** Work to place, counted in cells. */
export interface Piece {
  job: Job;
  size: number;
  notBefore: Minute;
  prerequisites: Piece[];
}

/** For each piece that must be finished, the time by which. */
export type Promises = Map<Piece, Minute>;

export function cellsOf(days: Day[]): Cell[] {
  const cells: Cell[] = [];
  for (const day of days) {
    const booked = new Set(workIn(day).map(({ task_id }) => task_id));
    for (const gap of freeTime(day)) {
      for (let start = gap.start; start < gap.end; start += GRID) {
        cells.push({ start, run: (gap.end - start) / GRID, booked });
      }
    }
  }
  return cells;
}

/** How many of the cells end by `time`. */
export function cellsBy(time: Minute, cells: Cell[]): number {
  return sortedIndexBy<Pick<Cell, "start">>(cells, { start: time - GRID + 1 }, ({ start }) => start);
}

/** What `days` leave to do of `jobs`, in the same order. */
export function piecesOf(jobs: Job[], days: Day[]): Piece[] {
  const progress = progressIn(days);
  const pieces = new Map<Job, Piece>();
  for (const job of jobs) {
    const size = Math.ceil(progress(job).left / GRID);
    if (size > 0) pieces.set(job, { job, size, notBefore: job.notBefore, prerequisites: [] });
  }
  for (const piece of pieces.values()) {
    for (const job of piece.job.prerequisites) {
      const { left, until } = progress(job);
      const prerequisite = pieces.get(job);
      if (prerequisite) piece.prerequisites.push(prerequisite);
      piece.notBefore = Math.max(piece.notBefore, left > 0 && !prerequisite ? Infinity : until);
    }
  }
  return [...pieces.values()];
}

/** To promise a piece is to promise its prerequisites. */
export function promise(promises: Promises, piece: Piece, by: Minute): Promises {
  if ((promises.get(piece) ?? Infinity) <= by) return promises;
  promises.set(piece, by);
  for (const prerequisite of piece.prerequisites) promise(promises, prerequisite, by);
  return promises;
}
