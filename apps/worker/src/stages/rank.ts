import { overloadWarnings } from "@muster/core/members/load";
import { rankTasks } from "@muster/core/tasks/judge";
import type { Stage } from "../attempt.ts";

export const rankStage: Stage = (attempt) =>
  attempt.finishInSlices(attempt.run.stale, async (context, ids) => {
    const [scored, warnings] = await Promise.all([rankTasks(context, ids), overloadWarnings(context, ids)]);
    return { counts: { scored }, warnings };
  });
