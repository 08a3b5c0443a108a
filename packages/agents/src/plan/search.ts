import sortedIndexBy from "es-toolkit/compat/sortedIndexBy";
import { type Block, GRID, type Minute } from "./block.ts";
import { book, type Day, freeTime, workIn } from "./day.ts";
import { blockFor, type Job, progressIn } from "./jobs.ts";
import { limits } from "./request.ts";

/** A free quarter of an hour. */
interface Cell {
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
type Deadlines = Map<Piece, Minute>;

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
function cellsBy(time: Minute, cells: Cell[]): number {
  return sortedIndexBy<Pick<Cell, "start">>(cells, { start: time - GRID + 1 }, ({ start }) => start);
}

/** What `days` leave to do of `jobs`, in the same order. */
function piecesOf(jobs: Job[], days: Day[]): Piece[] {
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

/** A piece's deadline applies to its prerequisites too. */
function addDeadline(deadlines: Deadlines, piece: Piece, by: Minute): Deadlines {
  if ((deadlines.get(piece) ?? Infinity) <= by) return deadlines;
  deadlines.set(piece, by);
  for (const prerequisite of piece.prerequisites) addDeadline(deadlines, prerequisite, by);
  return deadlines;
}

/** In cells. Only a piece that is shorter gets a shorter block. */
const SHORTEST_BLOCK = 2;

interface Item {
  piece: Piece;
  left: number;
  /** The cell before which it must be finished. */
  due: number;
  prerequisites: Item[];
}

/**
 * Fills the cells with the pieces, best first, so that every deadline is met. It backtracks, and gives up with null
 * after `maxDeadEnds` dead ends.
 */
export function arrange(cells: Cell[], pieces: Piece[], deadlines: Deadlines, maxDeadEnds: number): Block[] | null {
  const byPiece = new Map<Piece, Item>();
  for (const piece of pieces) {
    const by = deadlines.get(piece);
    const due = by === undefined ? Infinity : cellsBy(by, cells);
    byPiece.set(piece, { piece, left: piece.size, due, prerequisites: [] });
  }
  const items = [...byPiece.values()];
  for (const item of items) item.prerequisites = item.piece.prerequisites.flatMap((each) => byPiece.get(each) ?? []);
  const dated = items.filter(({ due }) => due < Infinity).sort((a, b) => a.due - b.due);
  const deadEnds = new Set<string>();

  /** `added` are the tasks that the search has so far added to the day of the cell before `at`. */
  function fillFrom(at: number, added: Item[]): Block[] | null {
    if (deadEnds.size > maxDeadEnds || !hasTime(at, dated)) return null;
    const cell = cells[at];
    if (!cell || items.every(({ left }) => left === 0)) return [];
    const today = cell.booked === cells[at - 1]?.booked ? added : [];
    if (deadEnds.size > 0 && deadEnds.has(stateOf(at, today, dated))) return null;
    for (const [item, length] of movesAt(cell, today, items, dated)) {
      item.left -= length;
      const rest = fillFrom(at + length, isNew(item, cell, today) ? [...today, item] : today);
      item.left += length;
      if (rest) return [blockFor(item.piece.job, { start: cell.start, end: cell.start + length * GRID }), ...rest];
    }
    const rest = fillFrom(at + 1, today);
    if (!rest) deadEnds.add(stateOf(at, today, dated));
    return rest;
  }

  return fillFrom(0, []);
}

/** `dated` has the earliest deadline first. */
function hasTime(at: number, dated: Item[]): boolean {
  let end = at;
  for (const { left, due } of dated) {
    end += left;
    if (left > 0 && end > due) return false;
  }
  return true;
}

/** All that bears on whether the deadlines can still be met. */
function stateOf(at: number, today: Item[], dated: Item[]): string {
  const progress = dated.map((item) => (item.left > 0 && today.includes(item) ? -item.left : item.left));
  return `${at} ${today.length} ${progress}`;
}

/** The best task; failing that, what is due first. Whole blocks go before cut ones, for fewer switches. */
function* movesAt(cell: Cell, today: Item[], items: Item[], dated: Item[]): Generator<[item: Item, length: number]> {
  const isFull = cell.booked.size + today.length >= limits.tasksPerDay;
  const canStart = (item: Item): boolean =>
    item.left > 0 &&
    item.piece.notBefore <= cell.start &&
    longestBlock(item.left, cell.run) > 0 &&
    item.prerequisites.every(({ left }) => left === 0) &&
    !(isFull && isNew(item, cell, today));
  const best = items.find(canStart);
  if (!best) return;
  yield [best, longestBlock(best.left, cell.run)];
  const due = dated.filter((item) => item !== best && canStart(item));
  for (const item of due) yield [item, longestBlock(item.left, cell.run)];
  for (const item of [best, ...due]) {
    const whole = longestBlock(item.left, cell.run);
    for (let length = longestBlock(item.left, whole - 1); length > 0; length = longestBlock(item.left, length - 1)) {
      yield [item, length];
    }
  }
}

function isNew(item: Item, cell: Cell, today: Item[]): boolean {
  return !today.includes(item) && !cell.booked.has(item.piece.job.key);
}

/** The most of `left` that fits in `room` with neither the block nor the rest too short, or 0. */
export function longestBlock(left: number, room: number): number {
  if (left <= room) return left;
  const length = Math.min(room, left - SHORTEST_BLOCK);
  return length >= SHORTEST_BLOCK ? length : 0;
}

/** Dead ends that a search may meet. Keeping every deadline is worth the longest look. */
const maxDeadEnds = { all: 3000, one: 60, byRank: 200 };

/** Books `jobs` in rank order, as far as that keeps their deadlines. If not all can be kept, the lowest give way. */
export function bookJobs(days: Day[], jobs: Job[]): Day[] {
  const pieces = piecesOf(jobs, days);
  if (pieces.length === 0) return days;
  const cells = cellsOf(days);
  const { deadlines, proof } = keepable(pieces, cells, days);
  const blocks = arrange(cells, pieces, deadlines, maxDeadEnds.byRank);
  if (blocks) return book(days, blocks);
  const dated = book(days, proof);
  return book(dated, arrange(cellsOf(dated), piecesOf(jobs, dated), new Map(), 0) ?? []);
}

interface Keepable {
  deadlines: Deadlines;
  /** One way to keep them. */
  proof: Block[];
}

/** Work that will be late is still wanted on the first day, but never at the cost of a deadline that can be met. */
function keepable(pieces: Piece[], cells: Cell[], days: Day[]): Keepable {
  const dated = pieces.flatMap((piece): [Piece, Minute][] =>
    piece.job.deadline === null ? [] : [[piece, piece.job.deadline]],
  );
  const timely = dated.filter(([, deadline]) => deadline > (cells[0]?.start ?? 0));
  const firstClose = days.find((day) => freeTime(day).length > 0)?.hours.end ?? 0;
  const tryAdding = (kept: Keepable, wanted: [Piece, Minute][], deadEnds: number): Keepable | null => {
    const deadlines = wanted.reduce((all, [piece, by]) => addDeadline(all, piece, by), new Map(kept.deadlines));
    const earliestFirst = [...deadlines].sort(([, a], [, b]) => a - b).map(([piece]) => piece);
    const proof = arrange(cells, earliestFirst, deadlines, deadEnds);
    return proof && { deadlines, proof };
  };
  const oneByOne = (start: Keepable, wanted: [Piece, Minute][]): Keepable =>
    wanted.reduce((kept, one) => tryAdding(kept, [one], maxDeadEnds.one) ?? kept, start);
  const none: Keepable = { deadlines: new Map(), proof: [] };
  const onTime = tryAdding(none, timely, maxDeadEnds.all) ?? oneByOne(none, timely);
  const late = dated.filter(([piece, deadline]) => deadline <= firstClose && !onTime.deadlines.has(piece));
  const byFirstClose = late.map(([piece]): [Piece, Minute] => [piece, firstClose]);
  return oneByOne(onTime, byFirstClose);
}
