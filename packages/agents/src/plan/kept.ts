import { type Block, gapsIn, type Minute } from "./block.ts";
import { type Day, isFree } from "./day.ts";
import type { Job } from "./jobs.ts";

/** What a new plan may not move: the past, the block under way, and pins. `day` holds only meetings. */
export function keptBlocks(previous: Block[], day: Day, jobs: Job[], now: Minute): Block[] {
  const byKey = new Map(jobs.map((job) => [job.key, job]));
  const jobOf = (block: Block): Job | undefined => byKey.get(block.task_id ?? "");
  const pins = previous.filter((block) => {
    const job = jobOf(block);
    return block.pinned && block.start >= now && job && job.notBefore <= block.start && isFree(block, day);
  });
  const begun = previous
    .filter(({ type, start }) => type !== "meeting" && start < now)
    .flatMap((block) => {
      // A meeting may have been learnt of after its time was given away.
      const [first] = gapsIn(block, [...day.blocks, ...pins]);
      return first && first.start < now ? { ...block, ...first } : [];
    });
  const isPinned = (job: Job): boolean => pins.some(({ task_id }) => task_id === job.key);
  const incidentWaits = jobs.some((job) => job.live && job.notBefore <= now && !isPinned(job));
  const goesOn = (block: Block): boolean => {
    const job = jobOf(block);
    if (block.type === "task" && (!job || job.notBefore > now)) return false;
    return !incidentWaits || job?.live === true;
  };
  return [...begun.map((block) => (goesOn(block) ? block : { ...block, end: Math.min(block.end, now) })), ...pins].map(
    (block) => ({ ...block, title: jobOf(block)?.task.title ?? block.title }),
  );
}
