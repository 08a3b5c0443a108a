import { advance } from "@muster/agents/research/agents";
import { overloadWarnings } from "@muster/core/members/load";
import { askFor } from "@muster/core/model/client";
import { planPeople } from "@muster/core/plans/plans";
import { type OpenReport, saveAdvance } from "@muster/core/research/reports";
import { searchAs } from "@muster/core/research/search";
import { requestReview } from "@muster/core/reviews/job";
import { endRun } from "@muster/core/runs/progress";
import { on } from "@muster/core/runtime/context";
import { databaseOf } from "@muster/core/runtime/runtime";
import { asMember } from "@muster/core/runtime/system";
import { rootOf } from "@muster/core/runtime/tree";
import { auditTasks, rankTasks } from "@muster/core/tasks/judge";
import { type ResearchAgent, runKey, type StageName } from "@muster/schema";
import type { Stage } from "../consumer.ts";
import { extractStage, ingestStage } from "./branch.ts";
import { fuseStage } from "./fuse.ts";

/** Similar tasks are found here, since that needs Fuse's commit and not its lock. */
const auditStage: Stage = async (attempt, { similar }) => {
  if (attempt.run.bulk) await attempt.context.store.upkeep.analyzeGrownTables();
  const isWarm = !(await similar.isStillWarmingUp());
  if (isWarm) await similar.catchUp();
  await attempt.finishInSlices(attempt.run.stale, async (context, ids) => {
    const [audited] = await Promise.all([auditTasks(context, ids), isWarm && similar.save(context, ids)]);
    return { counts: { audited } };
  });
};

const rankStage: Stage = (attempt) =>
  attempt.finishInSlices(attempt.run.stale, async (context, ids) => {
    const [scored, warnings] = await Promise.all([rankTasks(context, ids), overloadWarnings(context, ids)]);
    return { counts: { scored }, warnings };
  });

const planStage: Stage = async (attempt, { runtime }) => {
  const { id, mode, stale } = attempt.run;
  await attempt.finish(async (context) => {
    const concernsAll = mode === "full" || (await context.store.runs.broughtEvents(id));
    const planned = await planPeople(context, concernsAll ? "everyone" : stale);
    await requestReview(context, id);
    await endRun(context, id, "completed");
    return { counts: { planned } };
  });
  // What arrived during this run has waited for its end.
  runtime.dispatcher.nudge();
};

/** The agent works outside the transaction. If it has to work again, the model's cache has its finished calls. */
function researchStage(agent: ResearchAgent): Stage {
  return async (attempt, { runtime, stopping }) => {
    const { run, stage } = attempt;
    // A search needs a plan for its own words.
    const context = { ...attempt.context, ...on(databaseOf(runtime).store) };
    const report = (await context.store.reports.findIfOpen(run.id)) as OpenReport | undefined;
    const tools = {
      ask: askFor(context, { run: runKey(run.id), signal: stopping }),
      search: searchAs(asMember(context, run.requested_by), report?.task_id),
    };
    const advanced = report && (await advance(agent, report.inquiry, tools));
    await attempt.finish(async (inTransaction) => {
      if (report && advanced) await saveAdvance(inTransaction, stage, report, advanced);
      if (agent === rootOf(run)) await endRun(inTransaction, run.id, "completed");
      return {};
    });
  };
}

/** What each agent's consumer does with a job. The job tree decides their order. */
export const stages: Record<StageName, Stage> = {
  ingest: ingestStage,
  extract: extractStage,
  fuse: fuseStage,
  audit: auditStage,
  rank: rankStage,
  plan: planStage,
  outline: researchStage("outline"),
  research: researchStage("research"),
  summarize: researchStage("summarize"),
  critique: researchStage("critique"),
  safety: researchStage("safety"),
  evaluate: researchStage("evaluate"),
};
