import { type Due, isClosed, isWholeDay, type TaskType, taskKey, tiers } from "@muster/schema";
import { type Block, GRID, type Minute, minutesIn, type Span, toMinute, upToGrid } from "./block.ts";
import { type Day, workIn } from "./day.ts";
import { dueWindow, limits, type PlanRequest, type PlanTask, takesUnassigned } from "./request.ts";
import { routineOf, wholeDay } from "./workday.ts";

const defaultMinutes: Record<TaskType, number> = {
  incident: 60,
  security: 90,
  bug: 60,
  feature: 120,
  review: 30,
  chore: 30,
  question: 15,
};

/** A task as the planner sees it. */
export interface Job {
  key: string;
  task: PlanTask;
  minutes: number;
  notBefore: Minute;
  /** Null unless it is due within a week. */
  deadline: Minute | null;
  prerequisites: Job[];
  live: boolean;
  /** Critical itself, or a prerequisite of critical work. */
  critical: boolean;
}

export interface Workload {
  /** In rank order. */
  jobs: Job[];
  /** Held up by something outside this member's plan. */
  waiting: Job[];
  more: number;
}

/** What the plan draws on. `pinning` names a task to take whatever its rank. */
export function workloadOf(request: PlanRequest, pinning?: string): Workload {
  const own = ownTasks(request);
  const ready = own.filter((task) => isReady(task, request.now));
  const best = new Set(ready.slice(0, limits.readyTasks));
  const pinned = new Set(request.previous?.slots.filter((slot) => slot.pinned).map((slot) => slot.task_id));
  if (pinning) pinned.add(pinning);
  const window = dueWindow(request.date);
  const isDue = ({ due }: PlanTask): boolean => due !== null && due >= window.from && due < window.before;
  const isDrawnOn = (task: PlanTask): boolean =>
    task.tier === tiers.live ||
    task.status === "in_progress" ||
    best.has(task) ||
    isDue(task) ||
    pinned.has(taskKey(task.id));
  const { zone } = routineOf(request.member, request.settings);
  const deadlineOf = (due: Due): Minute => (isWholeDay(due) ? wholeDay(due, zone).end : toMinute(due));
  const all = own.filter(isDrawnOn).map((task) => jobOf(task, task.due && isDue(task) ? deadlineOf(task.due) : null));
  const workable = linkPrerequisites(all);
  return {
    jobs: all.filter((job) => workable.has(job)),
    waiting: all.filter((job) => !workable.has(job)),
    more: request.more + ready.filter((task) => !isDrawnOn(task)).length,
  };
}

function ownTasks({ tasks, member, members, settings }: PlanRequest): PlanTask[] {
  const unassigned = takesUnassigned(member, members, settings);
  return tasks.filter((task) => {
    if (isClosed(task.status) || task.status === "triage" || task.probably_done) return false;
    const owner = task.holder ?? task.assignee;
    // Someone who is no member has no plan, and a live incident must be in somebody's.
    if (task.tier === tiers.live && !members.some(({ name }) => name === owner)) return unassigned !== "none";
    return owner === null ? unassigned === "all" : owner === member.name;
  });
}

function isReady({ status, holder, waiting_on, blocked_by, start_at }: PlanTask, now: string): boolean {
  return status === "todo" && !holder && waiting_on === null && blocked_by.length === 0 && (start_at ?? now) <= now;
}

function jobOf(task: PlanTask, deadline: Minute | null): Job {
  return {
    key: taskKey(task.id),
    task,
    minutes: Math.max(GRID, upToGrid(task.estimate_minutes ?? defaultMinutes[task.type])),
    notBefore: task.start_at ? toMinute(task.start_at) : 0,
    deadline,
    prerequisites: [],
    live: task.tier === tiers.live,
    critical: task.urgency === "critical" && task.tier !== tiers.backlog,
  };
}

/** Returns the jobs that wait for nothing but each other. A live incident waits for nothing. */
function linkPrerequisites(jobs: Job[]): Set<Job> {
  const linked = new Map<number, Job>();
  for (let known = -1; known < linked.size; ) {
    known = linked.size;
    for (const job of jobs.filter(({ task }) => !linked.has(task.id))) {
      const { id, blocked_by, waiting_on } = job.task;
      if (!job.live && (waiting_on !== null || !blocked_by.every((other) => linked.has(other)))) continue;
      if (!job.live) job.prerequisites = blocked_by.flatMap((other) => linked.get(other) ?? []);
      linked.set(id, job);
    }
  }
  const dependentsFirst = [...linked.values()].reverse();
  for (const job of dependentsFirst) {
    for (const prerequisite of job.prerequisites) prerequisite.critical ||= job.critical;
  }
  return new Set(dependentsFirst);
}

export function blockFor(job: Job, { start, end }: Span): Block {
  return { type: "task", start, end, title: job.task.title, task_id: job.key };
}

interface Progress {
  /** Minutes that no block covers yet. */
  left: number;
  /** When its last block ends. */
  until: Minute;
}

export function progressIn(days: Day[]): (job: Job) => Progress {
  const booked = Map.groupBy(days.flatMap(workIn), (block) => block.task_id);
  return ({ key, minutes }) => {
    const blocks = booked.get(key) ?? [];
    return { left: Math.max(0, minutes - minutesIn(blocks)), until: Math.max(0, ...blocks.map(({ end }) => end)) };
  };
}

export function isOnTime({ deadline }: Job, { left, until }: Progress): boolean {
  return deadline === null || (left === 0 && until <= deadline);
}
