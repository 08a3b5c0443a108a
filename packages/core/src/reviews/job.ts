import { after, backOff, runKey } from "@muster/schema";
import type { ReviewRow } from "@muster/schema/tables";
import { isOutage } from "@muster/store/faults";
import { chunk, union } from "es-toolkit";
import type { Job, JobKind } from "../jobs.ts";
import { askFor } from "../model/client.ts";
import { hasPassed } from "../model/exam.ts";
import { planPeople } from "../plans/plans.ts";
import { saveTally } from "../runs/progress.ts";
import { type SystemContext, transact } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { auditTasks, rankTasks, TASKS_IN_A_SLICE } from "../tasks/judge.ts";
import { reviewTalkStep } from "./extract.ts";
import { auditReview, rankReview } from "./judgement.ts";
import { planReview } from "./plan.ts";
import { stepOf } from "./review.ts";

/** At each step. */
const ATTEMPTS = 3;
const GIVEN_UP = "The model's review kept failing, so the rules' answers stand. The worker's log has the cause.";

const steps = [reviewTalkStep, stepOf(auditReview), stepOf(rankReview), stepOf(planReview)];

/** It has a queue of its own, so that a slow model holds up no run. With no model set, it only ends what was left. */
export const reviewJob: JobKind<ReviewRow> = {
  queue: "reviews",
  concurrency: 4,
  topic: (store) => store.reviews,
  run: review,
};

/** Takes a run's review through the steps that it has left, each on what the ones before have made. */
async function review({ run_id: run, steps_done, task_ids }: ReviewRow, job: Job): Promise<void> {
  const { runtime, lease, stopping } = job;
  const { reviews } = systemContext(runtime, "run").store;
  let { attempts, since, imported, full } = await reviews.beginAttempt(run);
  const context = (): SystemContext => ({ ...systemContext(runtime, "run"), run: { id: run, imported } });
  const ask = askFor(context(), { run: runKey(run), signal: stopping });
  const isGivenUp = attempts > ATTEMPTS;
  try {
    const isTrusted = ask && !isGivenUp && (await hasPassed(context(), ask));
    for (const step of steps.slice(steps_done)) {
      if (!isTrusted) break;
      await step(context(), { run, since, full, task_ids }, ask);
      task_ids = union(task_ids, await judgeChanged(context(), run, job));
      if (!(await reviews.endStepIfLeased(run, lease, task_ids))) return;
      attempts = 1;
    }
  } catch (err) {
    if (!stopping.aborted) runtime.log.warn({ err, run_id: runKey(run) }, "a review failed, and will be tried again");
    const retry_at = after(runtime.now(), backOff(attempts));
    // Neither a stop nor an outage uses up an attempt.
    await reviews.saveIfLeased([{ lease, retry_at, attempts: attempts - Number(stopping.aborted || isOutage(err)) }]);
    return;
  }
  await transact(context(), async (inTransaction) => {
    if (!(await inTransaction.store.reviews.endIfLeased(run, lease))) return;
    if (isGivenUp) await saveTally(inTransaction, { run, agent: "plan", chunk: 0 }, { warnings: [GIVEN_UP] });
    await runtime.runEnded.notify(inTransaction.store);
  });
}

/** Has the rules judge what a step changed. That happens here and not in a new run, which would be reviewed in turn. */
async function judgeChanged(context: SystemContext, run: number, { similar }: Job): Promise<number[]> {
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
