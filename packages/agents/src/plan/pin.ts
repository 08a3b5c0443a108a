import { type Instant, MusterError, type Plan } from "@muster/schema";
import { type Block, GRID, gapsIn, isWithin, overlaps, toBlock, toMinute, toSlot, upToGrid } from "./block.ts";
import { holdUpOf } from "./explain.ts";
import { blockFor, type Job, workloadOf } from "./jobs.ts";
import { planDay } from "./plan.ts";
import type { PlanRequest } from "./request.ts";
import { clockTime, routineOf, workingSpan } from "./workday.ts";

export interface Pin {
  task_id: string;
  start: Instant;
  /** By default the task's whole time, or as much of it as is free from `start`. */
  minutes?: number;
}

/** The plan with the task fixed at `start`, in place of any earlier pin of it, and the rest planned around it. */
export function pinBlock(plan: Plan, request: PlanRequest, { task_id, start, minutes }: Pin): Plan {
  const now = toMinute(request.now);
  // Of the task's own blocks only the time that has passed stays.
  const others = plan.slots
    .map(toBlock)
    .map((block) => (block.task_id === task_id ? { ...block, end: Math.min(block.end, now) } : block))
    .filter(({ start, end }) => start < end);
  const obstacles = others.filter(({ type, pinned }) => type === "meeting" || pinned);
  const from = toMinute(start);
  const job = pinnableJob(task_id, plan, request);
  const routine = routineOf(request.member, request.settings);
  const hours = workingSpan(plan.date, routine);
  const [room] = gapsIn({ start: from, end: hours.end }, obstacles);
  const fitting = room?.start === from ? Math.min(job.minutes, Math.floor((room.end - from) / GRID) * GRID) : 0;
  const pin: Block = {
    ...blockFor(job, { start: from, end: from + Math.max(GRID, upToGrid(minutes ?? fitting)) }),
    pinned: true,
  };
  const refuse = (cause: string): MusterError =>
    new MusterError("invalid", `${task_id} can't be pinned there: ${cause}`);
  if (hours.start === hours.end) throw refuse(`${plan.date} is not a working day. Choose another date.`);
  if (!isWithin(pin, hours))
    throw refuse(`working hours on ${plan.date} are ${routine.start} to ${routine.end}. Choose a time within them.`);
  if (from < now) throw refuse("that time has passed. Choose a later one.");
  if (from % GRID > 0) throw refuse("blocks start on a quarter hour. Choose one.");
  if (from < job.notBefore) throw refuse("it is snoozed until later. Wake it first.");
  const obstacle = obstacles.find((block) => overlaps(block, pin));
  if (obstacle) {
    const name = obstacle.pinned ? `the pinned ${obstacle.task_id}` : `"${obstacle.title}"`;
    throw refuse(
      `${name} is from ${clockTime(obstacle.start, plan.zone)} to ${clockTime(obstacle.end, plan.zone)}. Choose a free time.`,
    );
  }
  return planDay({ ...request, date: plan.date, previous: { ...plan, slots: [...others, pin].map(toSlot) } });
}

/** The plan with the task free to move again. */
export function unpinBlock(plan: Plan, request: PlanRequest, task_id: string): Plan {
  if (!plan.slots.some((slot) => slot.pinned && slot.task_id === task_id)) {
    throw new MusterError("not_found", `${task_id} is not pinned on ${plan.date}. \`muster plan\` shows what is.`);
  }
  const slots = plan.slots.map((slot) =>
    slot.task_id === task_id ? toSlot({ ...toBlock(slot), pinned: false }) : slot,
  );
  return planDay({ ...request, date: plan.date, previous: { ...plan, slots } });
}

function pinnableJob(key: string, plan: Plan, request: PlanRequest): Job {
  const { jobs, waiting } = workloadOf({ ...request, previous: plan }, key);
  const job = jobs.find((each) => each.key === key);
  if (job) return job;
  const held = waiting.find((each) => each.key === key);
  if (held) throw new MusterError("blocked", `${key} can't be pinned while ${holdUpOf(held)}. Clear that first.`);
  throw new MusterError("not_found", `${key} is not among ${plan.member}'s open tasks. Assign or accept it first.`);
}
