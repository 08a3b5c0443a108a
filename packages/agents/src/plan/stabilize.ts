import { partition } from "es-toolkit";
import { type Block, GRID, minutesIn } from "./block.ts";
import { type Day, isFree, withBlocks } from "./day.ts";
import { blockFor, type Job } from "./jobs.ts";
import { arrange, cellsOf, longestBlock, type Piece } from "./search.ts";

const MAX_DEAD_ENDS = 50;

interface Share {
  job: Job;
  minutes: number;
  by: number;
}

/** The jobs whose place in the day is a matter of choice. */
export function movableJobs(jobs: Job[]): Job[] {
  const chained = new Set(jobs.flatMap((job) => (job.prerequisites.length > 0 ? [job, ...job.prerequisites] : [])));
  return jobs.filter((job) => !job.live && !job.critical && !chained.has(job));
}

/**
 * Rearranges a freshly planned day so that as many blocks as possible stay where `previous` had them. Each task keeps
 * its share of the day and any deadline that it meets; critical work and chains of prerequisites keep their places.
 */
export function stabilize(fresh: Day, fixed: Block[], jobs: Job[], previous: Block[]): Day {
  const flexible = new Map(movableJobs(jobs).map((job) => [job.key, job]));
  const [movable, rest] = partition(
    fresh.blocks,
    (block) => flexible.has(block.task_id ?? "") && !fixed.includes(block),
  );
  const shares = [...flexible.values()].flatMap((job): Share[] => {
    const blocks = movable.filter(({ task_id }) => task_id === job.key);
    const deadline = job.deadline ?? Infinity;
    const by = blocks.every(({ end }) => end <= deadline) ? Math.min(deadline, fresh.hours.end) : fresh.hours.end;
    return blocks.length > 0 ? [{ job, minutes: minutesIn(blocks), by }] : [];
  });
  const frame = { ...fresh, blocks: rest };
  const old = previous.filter(
    (block) => !block.pinned && shares.some(({ job }) => job.key === block.task_id) && isFree(block, frame),
  );
  const whole = around(old, frame, shares);
  if (whole) return whole;
  let [staying, day]: [Block[], Day] = [[], fresh];
  for (const block of old) {
    const next = around([...staying, block], frame, shares);
    if (next) [staying, day] = [[...staying, block], next];
  }
  return day;
}

/** The day with `staying` in place, shortened where a share shrank, and the rest of every share around them. */
function around(staying: Block[], frame: Day, shares: Share[]): Day | null {
  const placed: Block[] = [];
  const deadlines = new Map<Piece, number>();
  for (const { job, minutes, by } of shares) {
    let size = minutes / GRID;
    for (const { start, end } of staying.filter(({ task_id }) => task_id === job.key)) {
      const length = longestBlock(size, Math.floor((end - start) / GRID));
      if (length === 0) continue;
      if (start % GRID > 0 || start < job.notBefore || start + length * GRID > by) return null;
      placed.push(blockFor(job, { start, end: start + length * GRID }));
      size -= length;
    }
    if (size > 0) deadlines.set({ job, size, notBefore: job.notBefore, prerequisites: [] }, by);
  }
  const day = withBlocks(frame, placed);
  const blocks = arrange(cellsOf([day]), [...deadlines.keys()], deadlines, MAX_DEAD_ENDS);
  return blocks && withBlocks(day, blocks);
}
