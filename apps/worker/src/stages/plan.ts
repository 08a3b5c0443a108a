import { planPeople } from "@muster/core/plans/plans";
import { requestReview } from "@muster/core/reviews/pending";
import { broughtEvents, completeRun } from "@muster/core/runs/progress";
import type { Stage } from "../attempt.ts";

export const planStage: Stage = async (attempt, { runtime }) => {
  const { id, mode, stale } = attempt.run;
  await attempt.finish(async (context) => {
    const concernsAll = mode === "full" || (await broughtEvents(context, id));
    const planned = await planPeople(context, concernsAll ? "everyone" : stale);
    await requestReview(context, id);
    await completeRun(context, id);
    return { counts: { planned } };
  });
  // What arrived during this run has waited for its end.
  runtime.dispatcher.nudge();
};
