import { requireMember } from "@muster/agents/directory";
import { pinBlock, unpinBlock } from "@muster/agents/plan/pin";
import { planDay, planWeek } from "@muster/agents/plan/plan";
import { planningDate } from "@muster/agents/plan/workday";
import { taskKey, toInstant } from "@muster/schema";
import type { planOperations } from "@muster/schema/operations/plans";
import type { Call, Handlers } from "../runtime/call.ts";
import { transact } from "../runtime/context.ts";
import { readDay } from "../tasks/times.ts";
import { loadTeam } from "../team.ts";
import { type Day, replan, requestAsSeen } from "./plans.ts";

async function dayOf(call: Call, asked: { date: string; member?: string }): Promise<Day & { isCurrent: boolean }> {
  const team = await loadTeam(call);
  const member = requireMember(team, asked.member ?? call.actor);
  const current = planningDate(member, team.settings, call.now);
  const clock = { now: call.now, zone: member.zone ?? team.settings.zone };
  const date = (asked.date !== "today" && readDay(asked.date, clock)) || current;
  return { team, member, date, isCurrent: date === current };
}

export const planHandlers: Handlers<typeof planOperations> = {
  async plan_show(call, asked) {
    const day = await dayOf(call, asked);
    if (!day.isCurrent || day.member.name !== call.actor) return planDay(await requestAsSeen(call, day));
    // What its owner has seen is kept, so that the next plan moves as little as it can.
    return transact(call, (inTransaction) => replan(inTransaction, day));
  },

  plan_week: async (call, asked) => ({ days: planWeek(await requestAsSeen(call, await dayOf(call, asked))) }),

  async plan_pin(call, { date, task_id, start, minutes }) {
    const pin = { task_id: taskKey(task_id), start: toInstant(Date.parse(start)), minutes };
    return replan(call, await dayOf(call, { date }), (request) => pinBlock(planDay(request), request, pin));
  },

  async plan_unpin(call, { date, task_id }) {
    return replan(call, await dayOf(call, { date }), (request) =>
      unpinBlock(planDay(request), request, taskKey(task_id)),
    );
  },
};
