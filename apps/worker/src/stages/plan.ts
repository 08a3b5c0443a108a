import { planPeople } from "@muster/core/plans/plans";
import { requestReview } from "@muster/core/reviews/pending";
import { broughtEvents, completeRun, staleTasks } from "@muster/core/runs/progress";
import type { Stage } from "../attempt.ts";

export const planStage: Stage = async (attempt, { store }) => {
  const { id, mode } = attempt.run;
  await attempt.finish(async (context) => {
    const [hasEvents, tasks] = await Promise.all([broughtEvents(context, id), staleTasks(context, id)]);
    const planned = await planPeople(context, mode === "full" || hasEvents ? "everyone" : tasks);
    await requestReview(context, id);
    await completeRun(context, id);
    return { counts: { planned } };
  });
  // What arrived during this run has waited for its end.
  store.dispatcher.nudge();
};
