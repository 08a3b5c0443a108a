import type { Block, Minute } from "./block.ts";
import { type Cell, cellsOf, type Piece, type Promises, piecesOf, promise } from "./board.ts";
import { book, type Day, freeTime } from "./day.ts";
import type { Job } from "./jobs.ts";
import { arrange } from "./search.ts";

/** Dead ends that a search may meet. Keeping every deadline is worth the longest look. */
const patience = { all: 3000, one: 60, byRank: 200 };

/** Books `jobs` in rank order, as far as that keeps their deadlines. If not all can be kept, the lowest give way. */
export function bookJobs(days: Day[], jobs: Job[]): Day[] {
  const pieces = piecesOf(jobs, days);
  if (pieces.length === 0) return days;
  const cells = cellsOf(days);
  const { promises, proof } = keepable(pieces, cells, days);
  const blocks = arrange(cells, pieces, promises, patience.byRank);
  if (blocks) return book(days, blocks);
  const promised = book(days, proof);
  return book(promised, arrange(cellsOf(promised), piecesOf(jobs, promised), new Map(), 0) ?? []);
}

interface Keepable {
  promises: Promises;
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
    const promises = wanted.reduce((all, [piece, by]) => promise(all, piece, by), new Map(kept.promises));
    const earliestFirst = [...promises].sort(([, a], [, b]) => a - b).map(([piece]) => piece);
    const proof = arrange(cells, earliestFirst, promises, deadEnds);
    return proof && { promises, proof };
  };
  const oneByOne = (start: Keepable, wanted: [Piece, Minute][]): Keepable =>
    wanted.reduce((kept, one) => tryAdding(kept, [one], patience.one) ?? kept, start);
  const none: Keepable = { promises: new Map(), proof: [] };
  const onTime = tryAdding(none, timely, patience.all) ?? oneByOne(none, timely);
  const late = dated.filter(([piece, deadline]) => deadline <= firstClose && !onTime.promises.has(piece));
  return oneByOne(
    onTime,
    late.map(([piece]) => [piece, firstClose]),
  );
}
