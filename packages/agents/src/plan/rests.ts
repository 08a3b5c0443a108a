import { range, sortBy } from "es-toolkit";
import { type Block, GRID, gridGapsIn, minutesIn, overlaps, type Span } from "./block.ts";
import { type Day, freeTime, workIn } from "./day.ts";
import { minuteAt } from "./workday.ts";

const BUFFER = 60;
const breakWindows = [
  ["10:30", "11:30"],
  ["14:30", "15:30"],
] as const;

/**
 * Every way to place the day's breaks, with the buffer. The best comes first: it leaves breaks where they were,
 * strands the fewest quarter hours, and is late, which favours deadlines.
 */
export function restChoices(day: Day, previous: Block[]): Block[][] {
  const free = freeTime(day);
  const breakSets = breakWindows
    .map(([from, to]) => ({ start: minuteAt(day.date, from, day.zone), end: minuteAt(day.date, to, day.zone) }))
    .map((window) => breaksIn(window, day, free))
    .filter((places) => places.length > 0)
    .reduce<Block[][]>((sets, places) => sets.flatMap((set) => places.map((place) => [...set, place])), [[]]);
  const choices = breakSets.map((breaks) => {
    const rests = [...breaks, ...bufferIn(gridGapsIn(day.ahead, [...day.blocks, ...breaks]), day)];
    const gaps = gridGapsIn(day.ahead, [...day.blocks, ...rests]);
    return {
      rests,
      moved: breaks.filter((place) => !previous.some((old) => old.type === "break" && overlaps(old, place))).length,
      stranded: gaps.filter(({ start, end }) => end - start === GRID).length,
      uneven: gaps.filter(({ start, end }) => (end - start) % (2 * GRID) > 0).length,
    };
  });
  return sortBy(choices, ["moved", "stranded", "uneven"]).map(({ rests }) => rests);
}

function breaksIn(window: Span, day: Day, free: Span[]): Block[] {
  if (day.blocks.some((block) => block.type === "break" && overlaps(block, window))) return [];
  return range(window.end - GRID, window.start - 1, -GRID)
    .filter((start) => free.some((gap) => gap.start <= start && start < gap.end))
    .map((start) => ({ type: "break", start, end: start + GRID, title: "Break", task_id: null }));
}

/** The last free hour, but never more than half of the day's time for work. */
function bufferIn(gaps: Span[], day: Day): Block[] {
  const spent = minutesIn(day.blocks.filter(({ type }) => type === "buffer"));
  const half = (minutesIn(gaps) + minutesIn(workIn(day)) + spent) / 2;
  let left = Math.floor((Math.min(BUFFER, half) - spent) / GRID) * GRID;
  const blocks: Block[] = [];
  for (const gap of gaps.toReversed()) {
    if (left <= 0) break;
    const start = Math.max(gap.start, gap.end - left);
    blocks.push({ type: "buffer", start, end: gap.end, title: "Buffer", task_id: null });
    left -= gap.end - start;
  }
  return blocks;
}
