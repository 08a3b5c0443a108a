import type { Checked } from "@muster/agents/model/prompt";
import { planDay } from "@muster/agents/plan/plan";
import { type OpenDay, type ProposedBlock, planPrompt } from "@muster/agents/plan/prompt";
import { checkProposal, openDayOf } from "@muster/agents/plan/review";
import type { Plan } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { difference, isEqual } from "es-toolkit";
import { type Day, daysConcerned, replan, requestAsSeen } from "../plans/plans.ts";
import { asMember } from "../runtime/system.ts";
import { loadOpinions, saveOpinions } from "../tasks/documents.ts";
import type { Review, Subject } from "./review.ts";

type Arrangement = Subject & { day: Day; open: OpenDay };

function keysOf({ tasks }: OpenDay): string[] {
  return tasks.map(({ id }) => id);
}

/** A day that was rearranged at every change could not be relied on, so it takes mostly new work to ask again. */
function isWorthArranging(open: OpenDay, arrangedBefore: string[]): boolean {
  return open.tasks.length > 1 && difference(keysOf(open), arrangedBefore).length > open.tasks.length / 2;
}

export const planReview: Review<Arrangement, OpenDay, ProposedBlock> = {
  prompt: planPrompt,
  input: (batch) => (batch as [Arrangement])[0].open,

  async subjects(context, { task_ids }) {
    const days = await daysConcerned(context, task_ids);
    const names = days.map(({ member }) => member.name);
    const earlier = await loadOpinions(context, "plan", names);
    const subjects: Arrangement[] = [];
    for (const day of days) {
      const owner = day.member.name;
      const request = await requestAsSeen(asMember(context, owner), day);
      const open = openDayOf(planDay(request), request);
      const last = earlier.get(owner);
      const arranged = last?.input === day.date ? (last.opinion as string[]) : [];
      if (isWorthArranging(open, arranged)) subjects.push({ owner, load: 1, day, open });
    }
    return subjects;
  },

  async apply(context, batch, items) {
    const [{ day, open }] = batch as [Arrangement];
    const today = (await daysConcerned(context, "everyone")).find(({ member }) => member.name === day.member.name);
    if (today?.date !== day.date) return [];
    let checked: Checked<Plan> | undefined;
    await replan(context, today, (request) => {
      const rules = planDay(request);
      checked = isEqual(openDayOf(rules, request), open) ? checkProposal(items, rules, request) : undefined;
      return checked?.accepted ?? rules;
    });
    if (!checked) return [];
    await saveOpinions(context, [{ agent: "plan", subject: day.member.name, input: day.date, opinion: keysOf(open) }]);
    return [
      {
        task_ids: keysOf(open).map((key) => taskId.parse(key)),
        input: open,
        output: items,
        reasons: [checked.rejected ?? "It is a valid day that misses no further deadline."],
        followed: checked.accepted !== undefined,
      },
    ];
  },
};
