import { inTimeOrder, overlaps } from "./block.ts";
import { type Day, workIn } from "./day.ts";
import { progressIn } from "./jobs.ts";
import type { PlanRequest } from "./request.ts";
import type { Risk } from "./risks.ts";
import type { Schedule } from "./schedule.ts";
import { clockTime, dayOrMoment, listed } from "./wording.ts";

interface Situation extends Schedule {
  request: PlanRequest;
  day: Day;
  risks: Risk[];
}

/** The most pressing first. */
const advisers = [unattendedIncidents, noWork, whatToMove, clashes, outlasted, brokenRules];

export function adviceOn(situation: Situation): string[] {
  return advisers.flatMap((adviser) => adviser(situation));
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
    return [
      left.every((job) => job.notBefore >= day.hours.end)
        ? "All that is left is snoozed."
        : "No free stretch is long enough for a task.",
    ];
  }
  if (waiting.length > 0)
    return [`Nothing is ready: ${listed(waiting.map(({ key }) => key))} can't start until something else is done.`];
  return [`Nothing that is ready is assigned to ${name}.`];
}

function whatToMove({ risks, day, now }: Situation): string[] {
  const crowdedOut = risks.filter((risk) => risk.crowdedOut).map(({ job }) => job);
  if (crowdedOut.length === 0) return [];
  const latest = Math.max(...crowdedOut.map(({ deadline }) => (deadline && deadline > now ? deadline : day.hours.end)));
  const [longest] = day.blocks
    .filter(
      ({ type, start }) => type === "meeting" && start >= day.ahead.start && start < Math.min(latest, day.hours.end),
    )
    .sort((a, b) => b.end - b.start - (a.end - a.start));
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

function outlasted({ jobs, day, days, now }: Situation): string[] {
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
