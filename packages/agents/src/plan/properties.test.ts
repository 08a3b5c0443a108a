import { addDays, after, localDate, MINUTE } from "@muster/schema";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { anyDay, canMeetAll, dayWithDeadlines, missedIn } from "./days.fixture.ts";
import { planDay, planWeek } from "./plan.ts";
import { event, outage, task } from "./request.fixture.ts";
import type { PlanRequest } from "./request.ts";
import { validatePlan } from "./validate.ts";

const runs = { seed: 1, numRuns: 150 };

const changes: ((day: PlanRequest, n: number) => Partial<PlanRequest>)[] = [
  (day, n) => ({ now: after(day.now, n * MINUTE) }),
  (day, n) => ({ tasks: [outage(100 + day.tasks.length + n * 100), ...day.tasks] }),
  (day, n) => ({ tasks: day.tasks.toSpliced(n % 4, 1) }),
  (day, n) => ({ tasks: day.tasks.toSpliced(n % 4, 0, task(50 + day.tasks.length + n * 100, { due: day.date })) }),
  (day, n) => {
    const added = event({ start: after(day.now, (n - 30) * MINUTE), end: after(day.now, n * MINUTE) });
    return { calendar: [...day.calendar, { event: added, added_by: null }] };
  },
];
const history = fc.array(fc.tuple(fc.constantFrom(...changes), fc.integer({ min: 1, max: 120 })), { maxLength: 5 });

test("through any run of changes each plan is valid, and planning again changes nothing", async () => {
  await fc.assert(
    fc.property(anyDay, history, (first, steps) => {
      let day = first;
      for (const [change, n] of [[() => ({}), 0] as const, ...steps]) {
        day = { ...day, ...change(day, n) };
        if (localDate(day.now, day.settings.zone) > day.date) return;
        const plan = planDay(day);
        expect(validatePlan(plan, day)).toEqual([]);
        day = { ...day, previous: plan };
        expect(planDay(day)).toEqual(plan);
      }
    }),
    runs,
  );
});

test("every day of a week is valid, and so is a later date alone", async () => {
  await fc.assert(
    fc.property(anyDay, (day) => {
      const plans = [...planWeek(day), planDay({ ...day, date: addDays(day.date, 2) })];
      expect(plans.flatMap((plan) => validatePlan(plan, { ...day, date: plan.date }))).toEqual([]);
    }),
    runs,
  );
});

test("all deadlines are met whenever an exhaustive search can meet them, and each miss is flagged", async () => {
  await fc.assert(
    fc.property(dayWithDeadlines, (day) => {
      const plan = planDay(day);
      const missed = missedIn(plan, day);
      expect(missed === 0).toBe(canMeetAll(plan, day));
      expect(plan.at_risk).toHaveLength(missed);
      expect(plan.load === "overloaded").toBe(missed > 0);
    }),
    runs,
  );
});

test("only a task of a quarter of an hour gets a block that short", async () => {
  await fc.assert(
    fc.property(dayWithDeadlines, (day) => {
      for (const { task_id, start, end } of planWeek(day).flatMap(({ slots }) => slots)) {
        const whole = day.tasks.find(({ id }) => `MU-${id}` === task_id)?.estimate_minutes ?? 0;
        expect(Date.parse(end) - Date.parse(start)).toBeGreaterThanOrEqual(Math.min(whole, 30) * MINUTE);
      }
    }),
    runs,
  );
});

test("the mere passing of time moves no task", async () => {
  await fc.assert(
    fc.property(dayWithDeadlines, fc.integer({ min: 1, max: 420 }), (day, minutes) => {
      const previous = planDay(day);
      const later = planDay({ ...day, previous, now: after(day.now, minutes * MINUTE) });
      expect(later.slots).toEqual(expect.arrayContaining(previous.slots.filter(({ type }) => type === "task")));
    }),
    runs,
  );
});
