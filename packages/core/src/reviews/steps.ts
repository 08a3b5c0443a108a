import type { Ask } from "@muster/agents/model/prompt";
import { chunk, union } from "es-toolkit";
import { planPeople } from "../plans/plans.ts";
import type { Runtime } from "../runtime/context.ts";
import { type Context, transact } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { auditTasks, rankTasks, TASKS_IN_A_SLICE } from "../tasks/judge.ts";
import type { SimilarTasks } from "../tasks/similar.ts";
import { extractReview } from "./extract.ts";
import { fuseReview } from "./fuse.ts";
import { auditReview, rankReview } from "./judgement.ts";
import type { PendingReview } from "./pending.ts";
import { planReview } from "./plan.ts";
import { conducting } from "./review.ts";

const steps = [
  conducting(extractReview),
  conducting(fuseReview),
  conducting(auditReview),
  conducting(rankReview),
  conducting(planReview),
];

/** Has the rules judge what a step changed. That happens here and not in a new run, which would be reviewed in turn. */
async function judgeChanged(context: Context, run: number, similar: SimilarTasks): Promise<number[]> {
  const changed = await context.store.runs.staleTasks(run);
  if (!changed.length) return [];
  await similar.catchUp();
  for (const ids of chunk(changed, TASKS_IN_A_SLICE)) {
    await transact(context, async (inTransaction) => {
      await auditTasks(inTransaction, ids);
      await similar.save(inTransaction, ids);
      await rankTasks(inTransaction, ids);
    });
  }
  await transact(context, (inTransaction) => planPeople(inTransaction, changed));
  return changed;
}

/** Takes a run's review through the steps that it has left, each on what the ones before have made. */
export async function reviewRun(
  runtime: Runtime,
  review: PendingReview,
  ask: Ask,
  similar: SimilarTasks,
): Promise<void> {
  const { run, imported } = review;
  const context = (): Context => ({ ...systemContext(runtime, "run"), run: { id: run, imported } });
  let { task_ids, steps_done } = review;
  for (const step of steps.slice(steps_done)) {
    await step(context(), { ...review, task_ids }, ask);
    task_ids = union(task_ids, await judgeChanged(context(), run, similar));
    await runtime.pool`
      with judged as (delete from stale where run_id = ${run})
      update reviews set steps_done = ${++steps_done}, task_ids = ${task_ids}, attempts = 1 where run_id = ${run}`;
  }
}
