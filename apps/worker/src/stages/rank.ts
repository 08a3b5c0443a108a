import { overloadWarnings } from "@muster/core/members/load";
import { staleTasks } from "@muster/core/runs/progress";
import { rankTasks } from "@muster/core/tasks/judge";
import type { Stage } from "../attempt.ts";

export const rankStage: Stage = async (attempt) =>
  attempt.finishInSlices(await staleTasks(attempt.context, attempt.run.id), async (context, ids) => ({
    counts: { scored: await rankTasks(context, ids) },
    warnings: await overloadWarnings(context, ids),
  }));
