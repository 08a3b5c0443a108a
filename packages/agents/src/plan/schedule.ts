import { addDays, localDate } from "@muster/schema";
import { partition, range, sortBy, sumBy } from "es-toolkit";
import type { Block, Minute, Span } from "./block.ts";
import { GRID, gapsIn, gridGapsIn, minutesIn, overlaps, toBlock, toMinute, upToGrid } from "./block.ts";
import { book, calendarOf, type Day, datesBetween, dayOf, freeTime, isFree, withBlocks, workIn } from "./day.ts";
import { blockFor, isOnTime, type Job, progressIn, type Workload, workloadOf } from "./jobs.ts";
import { dueWindow, limits, type PlanRequest } from "./request.ts";
import { bookJobs } from "./search.ts";
import { stabilize } from "./stabilize.ts";
import { minuteAt, routineOf, wholeDay } from "./workday.ts";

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
  const calendar = calendarOf(request, {
    start: wholeDay(first, routine.zone).start,
    end: wholeDay(last, routine.zone).end,
  });
  const workload = workloadOf(request);
  const previous = request.previous?.date === date ? request.previous.slots.map(toBlock) : [];
  const fixed = datesBetween(first, last)
    .map((each) => dayOf(each, routine, calendar.meetings, now))
    .map((day) => (day.date === date ? withBlocks(day, keptBlocks(previous, day, workload.jobs, now)) : day));
  const [incidents, others] = partition(workload.jobs, ({ live }) => live);
  const days = bookWork(bookIncidents(fixed, incidents, now), others, previous).map((day, index) =>
    // Until its day begins a plan simply follows rank, unless a model has arranged it.
    day.date === date && (day.hours.start <= now || request.previous?.made_by === "model") && previous.length > 0
      ? stabilize(day, fixed[index]?.blocks ?? [], workload.jobs, previous)
      : day,
  );
  return { ...workload, days, now, previous, brokenEvents: calendar.broken };
}

/** Books breaks and the buffer, critical work, then the rest. The first day's breaks shift within their windows to save a deadline. */
function bookWork(days: Day[], jobs: Job[], previous: Block[]): Day[] {
  const first = days.find((day) => freeTime(day).length > 0);
  if (!first) return days;
  const withBreaks = days.map((day) => (day === first ? day : withBlocks(day, breakChoices(day, previous)[0] ?? [])));
  const [critical, ordinary] = partition(jobs, (job) => job.critical);
  const bookAround = (pauses: Block[]): Day[] => bookJobs(bookJobs(book(withBreaks, pauses), critical), ordinary);
  const [usual = [], ...alternatives] = breakChoices(first, previous);
  const planned = bookAround(usual);
  const progress = progressIn(days);
  const { end } = wholeDay(first.date, first.zone);
  const due = jobs.filter(({ deadline }) => deadline !== null && deadline > first.ahead.start && deadline <= end);
  const couldFit = sumBy(due, (job) => progress(job).left) <= minutesIn(freeTime(first)) - minutesIn(usual);
  if (!couldFit || meetsAll(due, planned)) return planned;
  const others = alternatives.values().map(bookAround);
  return others.find((other) => meetsAll(due, other)) ?? planned;
}

function meetsAll(jobs: Job[], days: Day[]): boolean {
  const progress = progressIn(days);
  return jobs.every((job) => isOnTime(job, progress(job)));
}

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

/** What an incident gets when it outlasts its time. */
const EXTENSION = 30;

/** Live incidents take the first free minutes, off the grid and ahead of breaks and the buffer. */
function bookIncidents(days: Day[], incidents: Job[], now: Minute): Day[] {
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

const BUFFER = 60;
const breakWindows = [
  ["10:30", "11:30"],
  ["14:30", "15:30"],
] as const;

/**
 * Every way to place the day's breaks, with the buffer. The best comes first: it leaves breaks where they were,
 * strands the fewest quarter hours, and is late, which favours deadlines.
 */
export function breakChoices(day: Day, previous: Block[]): Block[][] {
  const free = freeTime(day);
  const breakSets = breakWindows
    .map(([from, to]) => ({ start: minuteAt(day.date, from, day.zone), end: minuteAt(day.date, to, day.zone) }))
    .map((window) => breaksIn(window, day, free))
    .filter((places) => places.length > 0)
    .reduce<Block[][]>((sets, places) => sets.flatMap((set) => places.map((place) => [...set, place])), [[]]);
  const choices = breakSets.map((breaks) => {
    const pauses = [...breaks, ...bufferIn(gridGapsIn(day.ahead, [...day.blocks, ...breaks]), day)];
    const gaps = gridGapsIn(day.ahead, [...day.blocks, ...pauses]);
    return {
      pauses,
      moved: breaks.filter((place) => !previous.some((old) => old.type === "break" && overlaps(old, place))).length,
      stranded: gaps.filter(({ start, end }) => end - start === GRID).length,
      uneven: gaps.filter(({ start, end }) => (end - start) % (2 * GRID) > 0).length,
    };
  });
  return sortBy(choices, ["moved", "stranded", "uneven"]).map(({ pauses }) => pauses);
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
