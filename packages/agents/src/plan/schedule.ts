import { addDays, localDate } from "@muster/schema";
import { partition, sumBy } from "es-toolkit";
import { type Block, type Minute, minutesIn, toBlock, toMinute } from "./block.ts";
import { book, type Day, datesBetween, dayOf, freeTime, withBlocks } from "./day.ts";
import { bookJobs } from "./deadlines.ts";
import { isOnTime, type Job, progressIn, type Workload, workloadOf } from "./jobs.ts";
import { keptBlocks } from "./kept.ts";
import { bookIncidents } from "./live.ts";
import { diaryOf } from "./meetings.ts";
import { dueWindow, type PlanRequest } from "./request.ts";
import { restChoices } from "./rests.ts";
import { steadied } from "./steady.ts";
import { routineOf, wholeDay } from "./workday.ts";

/** How many days before a later date are played through to see what they leave for it. */
const LEAD_DAYS = 14;

export interface Schedule extends Workload {
  /** From today until a week after the requested date. */
  days: Day[];
  now: Minute;
  previous: Block[];
  brokenEvents: string[];
}

export function scheduleOf(request: PlanRequest): Schedule {
  const { date } = request;
  const now = toMinute(request.now);
  const routine = routineOf(request.member, request.settings);
  const today = localDate(request.now, routine.zone);
  const first = [today, date, addDays(date, -LEAD_DAYS)].sort()[1] ?? date;
  const last = dueWindow(date).before;
  const diary = diaryOf(request, { start: wholeDay(first, routine.zone).start, end: wholeDay(last, routine.zone).end });
  const workload = workloadOf(request);
  const previous = request.previous?.date === date ? request.previous.slots.map(toBlock) : [];
  const fixed = datesBetween(first, last)
    .map((each) => dayOf(each, routine, diary.meetings, now))
    .map((day) => (day.date === date ? withBlocks(day, keptBlocks(previous, day, workload.jobs, now)) : day));
  const [incidents, others] = partition(workload.jobs, ({ live }) => live);
  const days = bookWork(bookIncidents(fixed, incidents, now), others, previous).map((day, index) =>
    // Until its day begins a plan simply follows rank, unless a model has arranged it.
    day.date === date && (day.hours.start <= now || request.previous?.made_by === "model") && previous.length > 0
      ? steadied(day, fixed[index]?.blocks ?? [], workload.jobs, previous)
      : day,
  );
  return { ...workload, days, now, previous, brokenEvents: diary.broken };
}

/** Books rests, critical work, then the rest. The first day's breaks shift within their windows to save a deadline. */
function bookWork(days: Day[], jobs: Job[], previous: Block[]): Day[] {
  const first = days.find((day) => freeTime(day).length > 0);
  if (!first) return days;
  const rested = days.map((day) => (day === first ? day : withBlocks(day, restChoices(day, previous)[0] ?? [])));
  const [critical, ordinary] = partition(jobs, (job) => job.critical);
  const bookAround = (rests: Block[]): Day[] => bookJobs(bookJobs(book(rested, rests), critical), ordinary);
  const [usual = [], ...alternatives] = restChoices(first, previous);
  const planned = bookAround(usual);
  const progress = progressIn(days);
  const { end } = wholeDay(first.date, first.zone);
  const due = jobs.filter(({ deadline }) => deadline !== null && deadline > first.ahead.start && deadline <= end);
  const couldFit = sumBy(due, (job) => progress(job).left) <= minutesIn(freeTime(first)) - minutesIn(usual);
  if (!couldFit || meetsAll(due, planned)) return planned;
  return (
    alternatives
      .values()
      .map(bookAround)
      .find((other) => meetsAll(due, other)) ?? planned
  );
}

function meetsAll(jobs: Job[], days: Day[]): boolean {
  const progress = progressIn(days);
  return jobs.every((job) => isOnTime(job, progress(job)));
}
