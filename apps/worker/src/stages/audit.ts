import { auditTasks } from "@muster/core/tasks/judge";
import type { Stage } from "../attempt.ts";

export const auditStage: Stage = (attempt) =>
  attempt.finishInSlices(attempt.run.stale, async (context, ids) => ({
    counts: { audited: await auditTasks(context, ids) },
  }));
