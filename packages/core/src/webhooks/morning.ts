import { toMinute } from "@muster/agents/plan/block";
import { planDay } from "@muster/agents/plan/plan";
import { routineOf, workingSpan } from "@muster/agents/plan/workday";
import { type Instant, localDate, type Member, type Plan, type Slot, type TeamSettings } from "@muster/schema";
import { record } from "../journal/journal.ts";
import { type Day, requestAsSeen } from "../plans/plans.ts";
import { type SystemContext, transact } from "../runtime/context.ts";
import { loadTeam } from "../team.ts";

export const MORNING_PLAN = "plan.announced";

export type MorningPlan = Pick<Plan, "member" | "date" | "zone" | "load"> & { tasks: Slot[] };

/** Journals each person's plan once as their working day begins, if a webhook would pass it on. */
export async function announcePlans(context: SystemContext): Promise<void> {
  if (!(await context.store.webhooks.anyTakes(MORNING_PLAN))) return;
  const team = await loadTeam(context);
  for (const member of team.members) {
    const date = member.kind === "person" && morningOf(member, team.settings, context.now);
    if (date) await transact(context, (inTransaction) => announceOnce(inTransaction, { team, member, date }));
  }
}

/** Today's date during the first half of the working day, which leaves time for a laptop to wake. */
function morningOf(member: Member, settings: TeamSettings, now: Instant): string | undefined {
  const routine = routineOf(member, settings);
  const date = localDate(now, routine.zone);
  const { start, end } = workingSpan(date, routine);
  return toMinute(now) >= start && toMinute(now) < (start + end) / 2 ? date : undefined;
}

async function announceOnce(context: SystemContext, day: Day): Promise<void> {
  if (!(await context.store.webhooks.markMorningIfNew(day.member.name, day.date))) return;
  // With no actor, the plan has nothing private in it.
  const request = await requestAsSeen(context, day);
  const { member, date, zone, load, slots } = planDay(request);
  const data: MorningPlan = { member, date, zone, load, tasks: slots.filter(({ type }) => type === "task") };
  if (data.tasks.length) await record(context, [{ type: MORNING_PLAN, data }]);
}
