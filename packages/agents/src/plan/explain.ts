import { type Plan, taskKey } from "@muster/schema";
import { maxBy } from "es-toolkit";
import { type Block, inTimeOrder, isSame, minutesIn, overlaps } from "./block.ts";
import { type Day, workIn } from "./day.ts";
import { isOnTime, type Job, progressIn } from "./jobs.ts";
import type { PlanRequest } from "./request.ts";
import type { Schedule } from "./schedule.ts";
import { clockTime, dayOrMoment, duration, listed } from "./workday.ts";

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
      const crowdedOut = !day.off && (left > 0 || until > day.hours.end);
      return [{ job, reason: `Overdue since ${dueOf(job)}`, crowdedOut }];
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

/** The tasks that `day` starts later, or gives less time, than the previous plan did. */
export function pushedOn(day: Day, { jobs, waiting, previous, now }: Schedule): Plan["pushed"] {
  const ahead = (blocks: Block[], { key }: Job): Block[] =>
    blocks
      .filter(({ task_id, end }) => task_id === key && end > now)
      .map((block) => ({ ...block, start: Math.max(block.start, now) }))
      .sort((a, b) => a.start - b.start);
  const changed = day.blocks.filter((block) => block.end > now && !previous.some((old) => isSame(old, block)));
  const added = changed.filter(
    (block) => !previous.some((old) => old.title === block.title && old.start <= block.start),
  );
  const causeOf = (job: Job, before: Block[]): string => {
    if (waiting.includes(job)) return holdUpOf(job);
    if (before.some(({ start }) => start < job.notBefore)) return "it is snoozed";
    const pins = day.blocks.filter(({ pinned }) => pinned);
    const rivals = [...added, ...pins, ...changed].filter(({ task_id }) => task_id !== job.key);
    const cause =
      rivals.find((block) => jobs.some(({ key, live }) => live && key === block.task_id)) ??
      rivals.find((block) => (block.pinned || added.includes(block)) && before.some((old) => overlaps(old, block))) ??
      rivals[0];
    return cause ? describeCause(cause, job, jobs) : "it needs less time or the day has less";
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

function describeCause(cause: Block, pushed: Job, jobs: Job[]): string {
  const job = jobs.find(({ key }) => key === cause.task_id);
  if (!job) return cause.type === "meeting" ? `"${cause.title}" is now in the calendar` : `the ${cause.type} moved`;
  if (job.live) return `${job.key} is a live incident`;
  if (cause.pinned) return `${job.key} is pinned`;
  if (job.critical) return `${job.key} is critical`;
  if (jobs.indexOf(job) < jobs.indexOf(pushed)) return `${job.key} ranks higher`;
  return job.deadline === null ? `${job.key} fits the time better` : `${job.key} is due`;
}

interface Situation extends Schedule {
  request: PlanRequest;
  day: Day;
  risks: Risk[];
}

/** The most pressing first. */
export function adviceOn(situation: Situation): string[] {
  const recommenders = [unattendedIncidents, noWork, whatToMove, clashes, overruns, brokenRules];
  return recommenders.flatMap((recommend) => recommend(situation));
}

/** Meetings and working hours hold in the plan, so the member has to be told that the incident can't wait for them. */
function unattendedIncidents({ jobs, days, day, now }: Situation): string[] {
  const live = jobs.filter((job) => job.live && job.notBefore <= now).map(({ key }) => key);
  const next = days.find(({ off, hours }) => !off && hours.end > now);
  if (live.length === 0 || (next && day.date > next.date)) return [];
  const current = days.flatMap(({ blocks }) => blocks).filter(({ start, end }) => start <= now && now < end);
  const attended = current.find(({ task_id }) => live.includes(task_id ?? ""))?.task_id;
  const others = live.filter((key) => key !== attended);
  const [names, are, them] = [listed(others), ...(others.length > 1 ? ["are", "them"] : ["is", "it"])];
  if (attended)
    return others.length > 0 ? [`${names} ${are} live too. Hand ${them} over while you are on ${attended}.`] : [];
  const inHours = next && next.hours.start <= now;
  const obstacle = inHours && current[0] ? `Step out of "${current[0].title}"` : "Start before the plan does";
  return [`${names} ${are} live now. ${obstacle}, or hand ${them} to someone who is free.`];
}

function noWork({ day, days, jobs, waiting, request, now }: Situation): string[] {
  const date = dayOrMoment(day.date, day.zone);
  const { name } = request.member;
  if (day.off)
    return [day.off === "out of office" ? `${name} is out of office on ${date}.` : `${date} is not a working day.`];
  if (workIn(day).length > 0) return [];
  if (day.hours.end <= now) return [`The working hours of ${date} are over.`];
  if (jobs.length > 0) {
    const progress = progressIn(days.filter((earlier) => earlier.date < day.date));
    const left = jobs.filter((job) => progress(job).left > 0);
    if (left.length === 0) return [`Everything that is ready fits before ${date}.`];
    const isSnoozed = left.every((job) => job.notBefore >= day.hours.end);
    return [isSnoozed ? "All that is left is snoozed." : "No free stretch is long enough for a task."];
  }
  if (waiting.length > 0)
    return [`Nothing is ready: ${listed(waiting.map(({ key }) => key))} can't start until something else is done.`];
  return [`Nothing that is ready is assigned to ${name}.`];
}

function whatToMove({ risks, day, now }: Situation): string[] {
  const crowdedOut = risks.filter((risk) => risk.crowdedOut).map(({ job }) => job);
  if (crowdedOut.length === 0) return [];
  const latest = Math.max(...crowdedOut.map(({ deadline }) => (deadline && deadline > now ? deadline : day.hours.end)));
  const by = Math.min(latest, day.hours.end);
  const ahead = day.blocks.filter(({ type, start }) => type === "meeting" && start >= day.ahead.start && start < by);
  const longest = maxBy(ahead, ({ start, end }) => end - start);
  const meeting = longest && !day.off ? `, or make room by moving "${longest.title}"` : "";
  return [`Hand over or agree a later date for ${listed(crowdedOut.map(({ key }) => key))}${meeting}.`];
}

function clashes({ day, now }: Situation): string[] {
  const meetings = inTimeOrder(day.blocks.filter(({ type, end }) => type === "meeting" && end > now));
  return (day.off ? [] : meetings).flatMap((meeting, index) => {
    const other = meetings.slice(0, index).find((earlier) => overlaps(earlier, meeting));
    return other
      ? `"${meeting.title}" at ${clockTime(meeting.start, day.zone)} clashes with "${other.title}". Move or decline one.`
      : [];
  });
}

function overruns({ jobs, day, days, now }: Situation): string[] {
  const progress = progressIn(days);
  const keys = jobs.filter((job) => progress(job).left === 0 && progress(job).until <= now).map(({ key }) => key);
  if (keys.length === 0 || day.hours.start > now) return [];
  return [`The time planned for ${listed(keys)} has passed. Mark what is finished as done, or raise its estimate.`];
}

function brokenRules({ brokenEvents }: Situation): string[] {
  return brokenEvents.map(
    (title) => `The repeats of "${title}" are missing: its recurrence rule is invalid or too frequent.`,
  );
}
