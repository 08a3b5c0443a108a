import { auditTasks } from "@muster/core/tasks/judge";
import { analyzeGrownTables } from "@muster/core/upkeep";
import type { Stage } from "../attempt.ts";

/** Similar tasks are found here, since that needs Fuse's commit and not its lock. */
export const auditStage: Stage = async (attempt, { similar }) => {
  if (attempt.run.bulk) await analyzeGrownTables(attempt.context);
  const isWarm = !(await similar.isStillWarmingUp());
  if (isWarm) await similar.catchUp();
  await attempt.finishInSlices(attempt.run.stale, async (context, ids) => {
    const [audited] = await Promise.all([auditTasks(context, ids), isWarm && similar.save(context, ids)]);
    return { counts: { audited } };
  });
};
