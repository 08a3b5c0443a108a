import { atWallTime, type Plan } from "@muster/schema";
import { isEqual, partition } from "es-toolkit";
import type { Checked } from "../model/prompt.ts";
import { type Block, gridGapsIn, inTimeOrder, minutesIn, toBlock, toMinute, toSlot } from "./block.ts";
import { type Job, workloadOf } from "./jobs.ts";
import { planDay } from "./plan.ts";
import type { OpenDay, ProposedBlock } from "./prompt.ts";
import type { PlanRequest } from "./request.ts";
import { movableJobs } from "./stabilize.ts";
import { validatePlan } from "./validate.ts";
import { clockTime, dayOrMoment, routineOf, workingSpan } from "./workday.ts";

const TIME_OF_DAY = /^(?:[01]\d|2[0-3]):[0-5]\d$/;

/** Meetings, breaks, pins, critical work and whatever has begun are not a model's to move. */
function divide(plan: Plan, request: PlanRequest): { jobs: Job[]; movable: Block[]; fixed: Block[] } {
  const jobs = movableJobs(workloadOf(request).jobs);
  const [movable, fixed] = partition(
    plan.slots.map(toBlock),
    ({ task_id, pinned, start }) => !pinned && start > toMinute(request.now) && jobs.some(({ key }) => key === task_id),
  );
  return { jobs: jobs.filter(({ key }) => movable.some(({ task_id }) => task_id === key)), movable, fixed };
}

/** What a model is told of the rules' plan. It learns when the member is busy, but not with what. */
export function openDayOf(plan: Plan, request: PlanRequest): OpenDay {
  const { date, zone } = plan;
  const { jobs, movable, fixed } = divide(plan, request);
  const hours = workingSpan(date, routineOf(request.member, request.settings));
  const ahead = { start: Math.max(hours.start, toMinute(request.now) + 1), end: hours.end };
  return {
    date,
    free: gridGapsIn(ahead, fixed).map(({ start, end }) => ({
      start: clockTime(start, zone),
      end: clockTime(end, zone),
    })),
    tasks: jobs.map(({ key, task }) => ({
      id: key,
      title: task.title,
      type: task.type,
      minutes: minutesIn(movable.filter(({ task_id }) => task_id === key)),
      due: task.due && dayOrMoment(task.due, zone),
    })),
  };
}

function missedDeadline(jobs: Job[], rules: Block[], proposed: Block[]): Job | undefined {
  const isLateIn = (blocks: Block[], { key, deadline }: Job): boolean =>
    blocks.some(({ task_id, end }) => task_id === key && deadline !== null && end > deadline);
  return jobs.find((job) => isLateIn(proposed, job) && !isLateIn(rules, job));
}

/**
 * The day in a model's order, if that is a valid day. The planner then runs again: it keeps the proposed blocks
 * in place, as it would an earlier plan's, and gives back any time that the model left out.
 */
export function checkProposal(proposal: ProposedBlock[], rules: Plan, request: PlanRequest): Checked<Plan> {
  const { jobs, movable, fixed } = divide(rules, request);
  if (proposal.length === 0) return { rejected: "It has no blocks." };
  if (!proposal.every(({ id }) => jobs.some(({ key }) => key === id))) return { rejected: "It names an unknown task." };
  if (!proposal.every(({ start, end }) => TIME_OF_DAY.test(start) && TIME_OF_DAY.test(end))) {
    return { rejected: "It has a time that is none." };
  }
  const at = (time: string): string => atWallTime(`${rules.date}T${time}`, rules.zone);
  const blocks = proposal.map(({ id, start, end }) =>
    toBlock({ type: "task", task_id: id, title: id, start: at(start), end: at(end) }),
  );
  const proposed: Plan = { ...rules, slots: inTimeOrder([...fixed, ...blocks]).map(toSlot), made_by: "model" };
  const [problem] = validatePlan(proposed, { ...request, previous: rules });
  if (problem) return { rejected: problem };
  const missed = missedDeadline(jobs, movable, blocks);
  if (missed) return { rejected: `${missed.key} would miss its deadline.` };
  const plan = planDay({ ...request, previous: proposed });
  return isEqual(plan.slots, rules.slots)
    ? { rejected: "It changes nothing." }
    : { accepted: { ...plan, pushed: rules.pushed } };
}
