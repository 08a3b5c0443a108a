import { type Block, gapsIn, type Minute, upToGrid } from "./block.ts";
import { type Day, withBlocks, workIn } from "./day.ts";
import { blockFor, type Job, progressIn } from "./jobs.ts";
import { limits } from "./request.ts";

/** What an incident gets when it outlasts its time. */
const EXTENSION = 30;

/** Live incidents take the first free minutes, off the grid and ahead of breaks and the buffer. */
export function bookIncidents(days: Day[], incidents: Job[], now: Minute): Day[] {
  const progress = progressIn(days);
  const queue = incidents.map((job) => {
    const { left, until } = progress(job);
    return { job, left: left === 0 && until <= now ? EXTENSION : left };
  });
  return days.map((day) => {
    const blocks: Block[] = [];
    const served = new Set(workIn(day).flatMap(({ task_id }) => incidents.find(({ key }) => key === task_id) ?? []));
    for (const entry of queue) {
      if (entry.left <= 0 || (served.size >= limits.tasksPerDay && !served.has(entry.job))) continue;
      const open = { ...day.ahead, start: Math.max(day.ahead.start, entry.job.notBefore) };
      for (const gap of gapsIn(open, [...day.blocks, ...blocks])) {
        if (entry.left <= 0) break;
        const end = Math.min(gap.end, upToGrid(gap.start + entry.left));
        blocks.push(blockFor(entry.job, { start: gap.start, end }));
        entry.left -= end - gap.start;
        served.add(entry.job);
      }
    }
    return withBlocks(day, blocks);
  });
}
