import type { Plan, Slot } from "@muster/schema";
import { compact, partition } from "es-toolkit";
import { type Block, GRID, isSame, isWithin, minutesIn, overlaps, toBlock, toMinute } from "./block.ts";
import { calendarOf, type Day, dayOf, freeTime, withBlocks } from "./day.ts";
import { type Job, workloadOf } from "./jobs.ts";
import { limits, type PlanRequest } from "./request.ts";
import { breakChoices, keptBlocks } from "./schedule.ts";
import { clockTime, routineOf, wholeDay } from "./workday.ts";

interface Inspection {
  /** With the calendar's meetings, whatever the plan says of them. */
  day: Day;
  blocks: Block[];
  /** What had to stay from the previous plan. */
  kept: Block[];
  /** The plan's own choices: neither meetings nor kept. */
  chosen: Block[];
  jobs: Map<string | null, Job>;
  now: number;
  name: (block: Block) => string;
}

/** What is wrong with a plan, in sentences. None means that it may be shown. */
export function validatePlan(plan: Plan, request: PlanRequest): string[] {
  if (plan.date !== request.date || plan.member !== request.member.name)
    return ["The plan is for another date or member."];
  const malformed = plan.slots.filter((slot) => !isWellFormed(slot));
  if (malformed.length > 0)
    return malformed.map(({ title }) => `"${title}" needs a start before its end, both in UTC.`);
  const now = toMinute(request.now);
  const routine = routineOf(request.member, request.settings);
  const day = dayOf(plan.date, routine, calendarOf(request, wholeDay(plan.date, routine.zone)).meetings, now);
  const { jobs } = workloadOf(request);
  const blocks = plan.slots.map(toBlock);
  const previous = request.previous?.date === plan.date ? request.previous.slots.map(toBlock) : [];
  const kept = keptBlocks(previous, day, jobs, now);
  const inspection: Inspection = {
    day,
    blocks,
    kept,
    chosen: blocks.filter((block) => block.type !== "meeting" && !kept.some((other) => isSame(block, other))),
    jobs: new Map(jobs.map((job) => [job.key, job])),
    now,
    name: (block) => `${block.task_id ?? `"${block.title}"`} at ${clockTime(block.start, day.zone)}`,
  };
  return [placement, collisions, omissions, tasks, capacity].flatMap((check) => check(inspection));
}

function isWellFormed({ start, end }: Slot): boolean {
  return start < end && [start, end].every((time) => new Date(time).toJSON() === time);
}

function placement({ chosen, day, jobs, now, name }: Inspection): string[] {
  return chosen.flatMap((block) => {
    if (!isWithin(block, day.hours)) return `${name(block)} is outside working hours.`;
    if (block.start < now) return `${name(block)} is in the past.`;
    const onGrid = block.start % GRID === 0 && block.end % GRID === 0;
    return onGrid || jobs.get(block.task_id)?.live ? [] : `${name(block)} is off the quarter-hour grid.`;
  });
}

function collisions({ blocks, day, name }: Inspection): string[] {
  const own = blocks.filter(({ type }) => type !== "meeting");
  return own.flatMap((block, index) =>
    [...day.blocks, ...own.slice(0, index)]
      .filter((other) => overlaps(block, other))
      .map((other) => `${name(block)} overlaps ${name(other)}.`),
  );
}

function omissions({ blocks, day, kept, name }: Inspection): string[] {
  const missing = [...day.blocks, ...kept].filter((fixed) => !blocks.some((block) => isSame(block, fixed)));
  const invented = blocks.filter(
    (block) => block.type === "meeting" && !day.blocks.some((real) => isSame(block, real)),
  );
  return [
    ...missing.map((block) => `${name(block)} is fixed, but the plan moved or dropped it.`),
    ...invented.map((block) => `${name(block)} is not in the calendar.`),
  ];
}

function tasks({ chosen, blocks, jobs, name }: Inspection): string[] {
  return chosen
    .filter(({ type }) => type === "task")
    .flatMap((block) => {
      const job = jobs.get(block.task_id);
      if (!job) return `${name(block)} is not a task that this member can work on.`;
      if (block.start < job.notBefore) return `${name(block)} is still snoozed.`;
      const unfinished = job.prerequisites.find(({ key }) =>
        blocks.some(({ task_id, end }) => task_id === key && end > block.start),
      );
      return unfinished ? `${name(block)} comes before its prerequisite ${unfinished.key}.` : [];
    });
}

/** Live incidents and pins may fill a day. Other work must leave the breaks and the buffer. */
function capacity({ day, blocks, kept, chosen, jobs }: Inspection): string[] {
  const [incidents, work] = partition(
    chosen.filter(({ type }) => type === "task"),
    ({ task_id }) => jobs.get(task_id)?.live === true,
  );
  const fixed = withBlocks(day, [...kept, ...incidents]);
  const room = minutesIn(freeTime(fixed)) - minutesIn(breakChoices(fixed, [])[0] ?? []);
  const count = (some: Block[]): number => new Set(some.flatMap(({ task_id }) => task_id ?? [])).size;
  const isCrowded = count(blocks) > Math.max(limits.tasksPerDay, count(fixed.blocks));
  return compact([
    minutesIn(work) > room && `The plan has ${minutesIn(work)} minutes of work in room for ${room}.`,
    isCrowded && `The plan has ${count(blocks)} tasks, and a day holds ${limits.tasksPerDay}.`,
  ]);
}
