import { taskKey } from "@muster/schema";
import { minutesIn } from "./block.ts";
import { type Day, workIn } from "./day.ts";
import { isOnTime, type Job, progressIn } from "./jobs.ts";
import type { Schedule } from "./schedule.ts";
import { dayOrMoment, duration, listed } from "./wording.ts";

export interface Risk {
  job: Job;
  reason: string;
  /** Whether it is for want of time. */
  crowdedOut: boolean;
}

/** The deadlines that will be missed, as seen from `day`. */
export function risksOn(day: Day, { days, jobs, waiting, now }: Schedule): Risk[] {
  const progress = progressIn(days);
  const work = days.flatMap(workIn);
  const dueOf = ({ task }: Job): string => dayOrMoment(task.due ?? day.date, day.zone);
  const late = jobs.flatMap((job): Risk[] => {
    const { deadline } = job;
    const { left, until } = progress(job);
    if (deadline === null || (left === 0 && until <= day.hours.start)) return [];
    if (deadline <= now) {
      return [
        { job, reason: `Overdue since ${dueOf(job)}`, crowdedOut: !day.off && (left > 0 || until > day.hours.end) },
      ];
    }
    if (isOnTime(job, { left, until })) return [];
    if (job.notBefore >= deadline)
      return [{ job, reason: `Due ${dueOf(job)}, but snoozed past that`, crowdedOut: false }];
    const after = work.filter(({ task_id, end }) => task_id === job.key && end > deadline);
    const short = left + minutesIn(after.map(({ start, end }) => ({ start: Math.max(start, deadline), end })));
    const cause = after.some(({ pinned }) => pinned)
      ? "it is pinned after that"
      : `${duration(short)} of it won't fit by then`;
    return [{ job, reason: `Due ${dueOf(job)}, but ${cause}`, crowdedOut: true }];
  });
  const heldUp = waiting
    .filter(({ deadline }) => deadline !== null)
    .map((job) => ({ job, reason: `Due ${dueOf(job)}, but ${holdUpOf(job)}`, crowdedOut: false }));
  return [...late, ...heldUp];
}

export function holdUpOf({ task }: Job): string {
  return task.waiting_on === null
    ? `it waits for ${listed(task.blocked_by.map(taskKey))}`
    : `it is blocked: ${task.waiting_on}`;
}
