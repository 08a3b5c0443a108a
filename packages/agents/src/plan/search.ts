import { type Block, GRID } from "./block.ts";
import { type Cell, cellsBy, type Piece, type Promises } from "./board.ts";
import { blockFor } from "./jobs.ts";
import { limits } from "./request.ts";

/** In cells. Only a piece that is shorter gets a shorter block. */
const SHORTEST_BLOCK = 2;

interface Item {
  piece: Piece;
  left: number;
  /** The cell before which it must be finished. */
  due: number;
  prerequisites: Item[];
}

type Move = [item: Item, length: number];

/**
 * Fills the cells with the pieces, best first, so that every promise is kept. It backtracks, and gives up with null
 * after `patience` dead ends.
 */
export function arrange(cells: Cell[], pieces: Piece[], promises: Promises, patience: number): Block[] | null {
  const items = new Map<Piece, Item>();
  for (const piece of pieces) {
    const by = promises.get(piece);
    items.set(piece, {
      piece,
      left: piece.size,
      due: by === undefined ? Infinity : cellsBy(by, cells),
      prerequisites: [],
    });
  }
  for (const item of items.values()) item.prerequisites = item.piece.prerequisites.flatMap((p) => items.get(p) ?? []);
  return new Search(cells, [...items.values()], patience).from(0, []);
}

class Search {
  readonly #cells: Cell[];
  readonly #items: Item[];
  /** Earliest deadline first. */
  readonly #promised: Item[];
  readonly #patience: number;
  readonly #deadEnds = new Set<string>();

  constructor(cells: Cell[], items: Item[], patience: number) {
    this.#cells = cells;
    this.#items = items;
    this.#promised = items.filter(({ due }) => due < Infinity).sort((a, b) => a.due - b.due);
    this.#patience = patience;
  }

  /** `added` are the tasks that the search has so far added to the day of the cell before `at`. */
  from(at: number, added: Item[]): Block[] | null {
    if (this.#deadEnds.size > this.#patience || !this.#hasTime(at)) return null;
    const cell = this.#cells[at];
    if (!cell || this.#items.every(({ left }) => left === 0)) return [];
    const today = cell.booked === this.#cells[at - 1]?.booked ? added : [];
    if (this.#deadEnds.size > 0 && this.#deadEnds.has(this.#state(at, today))) return null;
    for (const [item, length] of this.#moves(cell, today)) {
      item.left -= length;
      const rest = this.from(at + length, isNew(item, cell, today) ? [...today, item] : today);
      item.left += length;
      if (rest) return [blockFor(item.piece.job, { start: cell.start, end: cell.start + length * GRID }), ...rest];
    }
    const rest = this.from(at + 1, today);
    if (!rest) this.#deadEnds.add(this.#state(at, today));
    return rest;
  }

  #hasTime(at: number): boolean {
    let end = at;
    for (const { left, due } of this.#promised) {
      end += left;
      if (left > 0 && end > due) return false;
    }
    return true;
  }

  /** All that bears on whether the promises can still be kept. */
  #state(at: number, today: Item[]): string {
    const progress = this.#promised.map((item) => (item.left > 0 && today.includes(item) ? -item.left : item.left));
    return `${at} ${today.length} ${progress}`;
  }

  /** The best task; failing that, what is due first. Whole blocks go before cut ones, for fewer switches. */
  *#moves(cell: Cell, today: Item[]): Generator<Move> {
    const isFull = cell.booked.size + today.length >= limits.tasksPerDay;
    const canStart = (item: Item): boolean =>
      item.left > 0 &&
      item.piece.notBefore <= cell.start &&
      longestBlock(item.left, cell.run) > 0 &&
      item.prerequisites.every(({ left }) => left === 0) &&
      !(isFull && isNew(item, cell, today));
    const best = this.#items.find(canStart);
    if (!best) return;
    yield [best, longestBlock(best.left, cell.run)];
    const due = this.#promised.filter((item) => item !== best && canStart(item));
    for (const item of due) yield [item, longestBlock(item.left, cell.run)];
    for (const item of [best, ...due]) {
      const whole = longestBlock(item.left, cell.run);
      for (let length = longestBlock(item.left, whole - 1); length > 0; length = longestBlock(item.left, length - 1)) {
        yield [item, length];
      }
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
