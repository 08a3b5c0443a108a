import { staleTasks } from "@muster/core/runs/progress";
import { auditTasks } from "@muster/core/tasks/judge";
import type { Stage } from "../attempt.ts";

export const auditStage: Stage = async (attempt) =>
  attempt.finishInSlices(await staleTasks(attempt.context, attempt.run.id), async (context, ids) => ({
    counts: { audited: await auditTasks(context, ids) },
  }));
