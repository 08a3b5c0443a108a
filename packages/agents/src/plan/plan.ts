import { addDays, type LocalDate, localDate, type Plan, type Slot } from "@muster/schema";
import { isEqual, sumBy } from "es-toolkit";
import { inTimeOrder, minutesIn, toSlot, upToGrid } from "./block.ts";
import { type Day, datesBetween, freeTime, workIn } from "./day.ts";
import { adviceOn, pushedOn, type Risk, risksOn } from "./explain.ts";
import { progressIn } from "./jobs.ts";
import type { PlanRequest } from "./request.ts";
import { type Schedule, scheduleOf } from "./schedule.ts";
import { isWorkingDay, routineOf } from "./workday.ts";

/** The share of the free time below which a day is healthy. */
const HEALTHY = 0.75;

export function planDay(request: PlanRequest): Plan {
  const { zone } = routineOf(request.member, request.settings);
  const isPast = request.date < localDate(request.now, zone);
  if (isPast && request.previous?.date === request.date) return request.previous;
  const schedule = scheduleOf(isPast ? { ...request, tasks: [], more: 0 } : request);
  return planOf(request.date, schedule, request);
}

/** The working days among the seven from `date`, each with what the days before it leave. */
export function planWeek(request: PlanRequest): Plan[] {
  const routine = routineOf(request.member, request.settings);
  const today = localDate(request.now, routine.zone);
  const schedule = scheduleOf(request);
  return datesBetween(request.date, addDays(request.date, 6))
    .filter((date) => isWorkingDay(date, routine))
    .map((date) => (date < today ? planDay({ ...request, date }) : planOf(date, schedule, request)));
}

function planOf(date: LocalDate, schedule: Schedule, request: PlanRequest): Plan {
  const day = schedule.days.find((each) => each.date === date);
  if (!day) throw new RangeError(`${date} is outside the schedule.`);
  const slots = inTimeOrder(day.blocks).map(toSlot);
  const overflow = overflowOf(day, schedule);
  const risks = risksOn(day, schedule);
  const previous = request.previous?.date === date ? request.previous : null;
  return {
    date,
    member: request.member.name,
    zone: day.zone,
    load: loadOf(day, overflow, risks),
    slots,
    overflow,
    at_risk: risks.map(({ job, reason }) => ({ task_id: job.key, title: job.task.title, reason })),
    pushed: previous ? pushedSince(previous, slots, day, schedule) : [],
    more: schedule.more,
    recommendations: adviceOn({ ...schedule, request, day, risks }),
    made_by: previous?.made_by ?? "rules",
  };
}

/** The list from the latest change is kept until the slots change again. */
function pushedSince(previous: Plan, slots: Slot[], day: Day, schedule: Schedule): Plan["pushed"] {
  if (!isEqual(previous.slots, slots)) return pushedOn(day, schedule);
  const open = new Set([...schedule.jobs, ...schedule.waiting].map(({ key }) => key));
  return previous.pushed.filter(({ task_id }) => open.has(task_id));
}

/** What is left after `day`, with the date on which it goes on: null if that is over a week away. */
function overflowOf(day: Day, { days, jobs }: Schedule): Plan["overflow"] {
  const progress = progressIn(days.filter(({ date }) => date <= day.date));
  const later = days.filter(({ date }) => date > day.date).reverse();
  const resumes = new Map(later.flatMap((each) => workIn(each).map(({ task_id }) => [task_id, each.date] as const)));
  return jobs
    .map((job) => ({
      task_id: job.key,
      title: job.task.title,
      minutes: upToGrid(progress(job).left),
      date: resumes.get(job.key) ?? null,
    }))
    .filter(({ minutes }) => minutes > 0)
    .sort((a, b) => Number(a.date === null) - Number(b.date === null) || (a.date ?? "").localeCompare(b.date ?? ""));
}

function loadOf(day: Day, overflow: Plan["overflow"], risks: Risk[]): Plan["load"] {
  if (risks.some(({ crowdedOut }) => crowdedOut)) return "overloaded";
  const planned = minutesIn(workIn(day));
  const wanted = planned + sumBy(overflow, ({ minutes }) => minutes);
  return day.off || wanted === 0 || wanted < HEALTHY * (planned + minutesIn(freeTime(day))) ? "healthy" : "moderate";
}
