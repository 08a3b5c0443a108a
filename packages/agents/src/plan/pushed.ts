import type { Plan } from "@muster/schema";
import { type Block, isSame, minutesIn, overlaps } from "./block.ts";
import type { Day } from "./day.ts";
import type { Job } from "./jobs.ts";
import { holdUpOf } from "./risks.ts";
import type { Schedule } from "./schedule.ts";
import { clockTime, duration } from "./wording.ts";

/** The tasks that `day` starts later, or gives less time, than the previous plan did. */
export function pushedOn(day: Day, { jobs, waiting, previous, now }: Schedule): Plan["pushed"] {
  const ahead = (blocks: Block[], { key }: Job): Block[] =>
    blocks
      .filter(({ task_id, end }) => task_id === key && end > now)
      .map((block) => ({ ...block, start: Math.max(block.start, now) }))
      .sort((a, b) => a.start - b.start);
  const arrivals = day.blocks.filter((block) => block.end > now && !previous.some((old) => isSame(old, block)));
  const newcomers = arrivals.filter(
    (block) => !previous.some((old) => old.title === block.title && old.start <= block.start),
  );
  const causeOf = (job: Job, before: Block[]): string => {
    if (waiting.includes(job)) return holdUpOf(job);
    if (before.some(({ start }) => start < job.notBefore)) return "it is snoozed";
    const pins = day.blocks.filter(({ pinned }) => pinned);
    const rivals = [...newcomers, ...pins, ...arrivals].filter(({ task_id }) => task_id !== job.key);
    const culprit =
      rivals.find((block) => jobs.some(({ key, live }) => live && key === block.task_id)) ??
      rivals.find(
        (block) => (block.pinned || newcomers.includes(block)) && before.some((old) => overlaps(old, block)),
      ) ??
      rivals[0];
    return culprit ? blame(culprit, job, jobs) : "it needs less time or the day has less";
  };
  return [...jobs, ...waiting].flatMap((job) => {
    const before = ahead(previous, job);
    const change = changeOf(before, ahead(day.blocks, job), job, day);
    return change ? { task_id: job.key, title: job.task.title, reason: `${change}: ${causeOf(job, before)}` } : [];
  });
}

function changeOf(before: Block[], after: Block[], job: Job, day: Day): string | null {
  const [was, is] = [before[0], after[0]];
  if (!was || is?.pinned) return null;
  const isCovered = minutesIn(day.blocks.filter(({ task_id }) => task_id === job.key)) >= job.minutes;
  if (!is) return isCovered ? null : "Moved out of the day";
  if (is.start > was.start) return `Moved from ${clockTime(was.start, day.zone)} to ${clockTime(is.start, day.zone)}`;
  const lost = minutesIn(before) - minutesIn(after);
  return lost > 0 && !isCovered ? `Cut by ${duration(lost)}` : null;
}

function blame(culprit: Block, pushed: Job, jobs: Job[]): string {
  const job = jobs.find(({ key }) => key === culprit.task_id);
  if (!job)
    return culprit.type === "meeting" ? `"${culprit.title}" is now in the calendar` : `the ${culprit.type} moved`;
  if (job.live) return `${job.key} is a live incident`;
  if (culprit.pinned) return `${job.key} is pinned`;
  if (job.critical) return `${job.key} is critical`;
  if (jobs.indexOf(job) < jobs.indexOf(pushed)) return `${job.key} ranks higher`;
  return job.deadline === null ? `${job.key} fits the time better` : `${job.key} is due`;
}
