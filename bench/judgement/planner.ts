// Counts missed deadlines on seeded random days: node bench/judgement/planner.ts [DAYS]
import { canMeetAll, dayWithDeadlines, missedIn } from "@muster/agents/plan/days.fixture";
import { planDay } from "@muster/agents/plan/plan";
import type { PlanRequest } from "@muster/agents/plan/request";
import { validatePlan } from "@muster/agents/plan/validate";
import { partition, round, sumBy } from "es-toolkit";
import * as fc from "fast-check";

const days = await fc.sample(dayWithDeadlines, { seed: 2, numRuns: Number(process.argv[2] ?? 2000) });

/** The same planner, kept from seeing deadlines, so that breaks, buffer and splitting are alike on both sides. */
function missedByRankAlone(day: PlanRequest): number {
  return missedIn(planDay({ ...day, tasks: day.tasks.map((task) => ({ ...task, due: null })) }), day);
}

const results = days.map((day) => {
  const plan = planDay(day);
  return {
    feasible: canMeetAll(plan, day),
    deadlines: day.tasks.filter(({ due }) => due !== null).length,
    planner: missedIn(plan, day),
    byRank: missedByRankAlone(day),
    invalid: validatePlan(plan, day).length > 0,
  };
});

function summary(some: typeof results): Record<string, number> {
  return {
    days: some.length,
    deadlines: sumBy(some, ({ deadlines }) => deadlines),
    "missed by rank alone": sumBy(some, ({ byRank }) => byRank),
    "missed by the planner": sumBy(some, ({ planner }) => planner),
    "invalid plans": some.filter(({ invalid }) => invalid).length,
  };
}

const [feasible, overfull] = partition(results, (result) => result.feasible);
console.table({ "all can be met": summary(feasible), "not all can be met": summary(overfull) });

const before = process.cpuUsage();
for (const day of days) planDay(day);
const { user, system } = process.cpuUsage(before);
console.log(`CPU time for one plan: ${round((user + system) / 1000 / days.length, 2)} ms`);
