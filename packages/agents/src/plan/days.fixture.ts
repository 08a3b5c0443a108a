import { addDays, after, atWallTime, defaultSettings, MINUTE, type Plan, tiers } from "@muster/schema";
import * as fc from "fast-check";
import { event, outage, person, request, task } from "./request.fixture.ts";
import type { PlanRequest } from "./request.ts";

/** Ordinary days, and days on or just before a change of the clocks. */
const places = [
  ["UTC", "2026-03-02"],
  ["America/New_York", "2026-03-08"],
  ["America/New_York", "2026-11-01"],
  ["Europe/Berlin", "2026-03-28"],
  ["Europe/Berlin", "2026-10-25"],
  ["America/Santiago", "2026-09-06"],
  ["Australia/Lord_Howe", "2026-10-04"],
  ["Asia/Kathmandu", "2026-07-14"],
  ["Pacific/Kiritimati", "2026-12-31"],
] as const;
const shifts = [
  ["09:00", "17:00"],
  ["08:30", "16:00"],
  ["00:30", "08:00"],
  ["13:10", "21:50"],
] as const;

const steps = (step: number, min: number, max: number) => fc.noBias(fc.integer({ min, max })).map((n) => n * step);
const sometimes = <T>(value: fc.Arbitrary<T>, oneIn: number) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(null) }, { weight: 1, arbitrary: value });

const emptyDay = fc
  .record({
    place: fc.constantFrom(...places),
    shift: fc.constantFrom(...shifts),
    meetings: fc.array(fc.record({ offset: steps(15, 0, 30), minutes: fc.constantFrom(15, 25, 30, 45, 60, 90) }), {
      maxLength: 5,
    }),
  })
  .map(({ place: [zone, date], shift: [start, end], meetings }) => {
    const now = atWallTime(`${date}T${start}`, zone);
    const calendar = meetings.map(({ offset, minutes }, index) => ({
      event: event({
        title: `Meeting ${index}`,
        start: after(now, offset * MINUTE),
        end: after(now, (offset + minutes) * MINUTE),
        recurrence: index === 0 ? "FREQ=DAILY" : undefined,
      }),
      added_by: null,
    }));
    const member = person("ana", { hours: { start, end, days: [1, 2, 3, 4, 5, 6, 7] } });
    return request({ member, settings: defaultSettings(zone), date, now, calendar });
  });

/** A day's start with 3 to 10 tasks in random rank order, about half of them due at some time that day. */
export const dayWithDeadlines: fc.Arbitrary<PlanRequest> = fc
  .tuple(
    emptyDay,
    fc.array(fc.record({ minutes: steps(15, 1, 8), due: sometimes(steps(15, 4, 32), 2) }), {
      minLength: 3,
      maxLength: 10,
    }),
  )
  .map(([day, tasks]) => ({
    ...day,
    tasks: tasks.map(({ minutes, due }, index) =>
      task(index + 1, { estimate_minutes: minutes, due: due === null ? null : after(day.now, due * MINUTE) }),
    ),
  }));

/** Any hour, with incidents, critical work, prerequisites, snoozes and deadlines all week. */
export const anyDay: fc.Arbitrary<PlanRequest> = fc
  .tuple(
    emptyDay,
    steps(1, -30, 540),
    fc.array(
      fc.record({
        minutes: fc.oneof(steps(5, 1, 24), fc.constantFrom(15, 240, 700)),
        due: sometimes(fc.oneof(steps(1, -1, 7), steps(20, 1, 30)), 3),
        kind: sometimes(fc.constantFrom("live", "critical"), 8),
        after: sometimes(steps(1, 1, 20), 6),
        snooze: sometimes(steps(10, 0, 200), 10),
      }),
      { maxLength: 30, size: "max" },
    ),
  )
  .map(([day, elapsed, drafts]) => ({
    ...day,
    now: after(day.now, elapsed * MINUTE),
    tasks: drafts
      .map(({ minutes, due, kind, after: prerequisite, snooze }, index) =>
        (kind === "live" ? outage : task)(index + 1, {
          estimate_minutes: minutes,
          due: due === null ? null : due <= 7 ? addDays(day.date, due) : after(day.now, due * MINUTE),
          blocked_by: prerequisite === null ? [] : [prerequisite],
          start_at: snooze === null ? null : after(day.now, snooze * MINUTE),
          ...(kind === "critical" && { urgency: "critical", tier: tiers.critical }),
        }),
      )
      .sort((a, b) => a.tier - b.tier),
  }));

/** The tasks that a one-day plan does not finish by their deadlines, read from its slots alone. */
export function missedIn(plan: Plan, { tasks }: PlanRequest): number {
  return tasks.filter(({ id, due, estimate_minutes }) => {
    if (due === null) return false;
    const inTime = plan.slots.filter(({ task_id, end }) => task_id === `MU-${id}` && end <= due);
    const worked = inTime.reduce((sum, { start, end }) => sum + Date.parse(end) - Date.parse(start), 0);
    return worked < (estimate_minutes ?? 0) * MINUTE;
  }).length;
}

/**
 * Whether any filling of the day meets all deadlines. It shares no code with the planner: it tries every block of every
 * task at every quarter hour, with the plan's meetings and buffer fixed and each break anywhere in its window.
 */
export function canMeetAll(plan: Plan, { tasks, now, member, date }: PlanRequest): boolean {
  const QUARTER = 15 * MINUTE;
  const wall = (time: string) => Date.parse(atWallTime(`${date}T${time}`, plan.zone));
  const fixed = plan.slots.filter(({ type }) => type === "meeting" || type === "buffer");
  const close = wall(member.hours?.end ?? "17:00");
  const isFree = (time: number) =>
    time + QUARTER <= close &&
    fixed.every(({ start, end }) => Date.parse(end) <= time || Date.parse(start) >= time + QUARTER);
  const breaks = plan.slots
    .filter(({ type }) => type === "break")
    .map(({ start }) => (Date.parse(start) < wall("12:00") ? wall("10:30") : wall("14:30")))
    .map((from) => ({ size: 1, from, by: from + 4 * QUARTER }));
  const work = tasks.flatMap(({ due, estimate_minutes }) =>
    due ? { size: (estimate_minutes ?? 0) / 15, from: 0, by: Date.parse(due) } : [],
  );
  const wanted = [...breaks, ...work];
  const tried = new Set<string>();
  const fill = (time: number, left: number[]): boolean => {
    if (left.every((size) => size === 0)) return true;
    if (wanted.some(({ by }, index) => left[index] !== 0 && by <= time) || tried.has(`${time} ${left}`)) return false;
    tried.add(`${time} ${left}`);
    for (const [index, { size, from, by }] of wanted.entries()) {
      const rest = left[index] ?? 0;
      for (let length = 1; length <= rest && isFree(time + (length - 1) * QUARTER); length++) {
        const end = time + length * QUARTER;
        if (time >= from && end <= by && length >= Math.min(size, 2) && fill(end, left.with(index, rest - length)))
          return true;
      }
    }
    return fill(time + QUARTER, left);
  };
  return fill(
    Math.ceil(Date.parse(now) / QUARTER) * QUARTER,
    wanted.map(({ size }) => size),
  );
}
