import { warnOfOverload } from "@muster/agents/rank/rank";
import { advance } from "@muster/agents/research/agents";
import { askFor } from "@muster/core/model/client";
import { planPeople } from "@muster/core/plans/plans";
import { type OpenReport, saveAdvance } from "@muster/core/research/reports";
import { toolsFor } from "@muster/core/research/tools";
import { endRun } from "@muster/core/runs/progress";
import { rootOf } from "@muster/core/runtime/dispatcher";
import { asMember, systemContext } from "@muster/core/runtime/system";
import { auditTasks, rankTasks } from "@muster/core/tasks/judge";
import { type AgentName, after, type ResearchAgent, runKey } from "@muster/schema";
import type { Stage } from "../consumer.ts";
import { extractStage } from "./extract.ts";
import { fuseStage } from "./fuse.ts";
import { ingestStage } from "./ingest.ts";

const TALK_GATHERED_FOR = 20_000;

/** The agent works outside the transaction. If it has to work again, the model's cache has its finished calls. */
const researchStage: Stage = async (attempt, { runtime, stopping }) => {
  const { run, stage } = attempt;
  // Not on the keyed pool: a search needs a plan for its own words.
  const context = { ...attempt.context, ...systemContext(runtime, "run") };
  const report = (await context.store.reports.findIfOpen(run.id)) as OpenReport | undefined;
  const ask = askFor(context, { run: runKey(run.id), signal: stopping });
  const tools = await toolsFor(asMember(context, run.requested_by), report?.task_id);
  const advanced = report && (await advance(stage.agent as ResearchAgent, report.inquiry, { ...tools, ask }));
  await attempt.finish(async (inTransaction) => {
    if (report && advanced) await saveAdvance(inTransaction, stage, report, advanced);
    if (stage.agent === rootOf(run)) await endRun(inTransaction, run.id, "completed");
  });
};

const triageStages: Record<AgentName, Stage> = {
  ingest: ingestStage,
  extract: extractStage,
  fuse: fuseStage,
  // Similar tasks are found here, since that needs Fuse's commit and not its lock.
  async audit(attempt, { similar }) {
    if (attempt.run.bulk) await attempt.context.store.upkeep.analyzeGrownTables();
    const isWarm = !(await similar.isStillWarmingUp());
    if (isWarm) await similar.catchUp();
    await attempt.finishInSlices(attempt.run.stale, async (context, ids) => {
      const audited = await auditTasks(context, ids);
      if (isWarm) await similar.save(context, ids);
      return { counts: { audited } };
    });
  },
  rank: (attempt) =>
    attempt.finishInSlices(attempt.run.stale, async (context, ids) => {
      const { team } = context.store;
      const [scored, loads] = await Promise.all([rankTasks(context, ids), team.loadsOfUrgentAssignees(ids)]);
      return { counts: { scored }, warnings: warnOfOverload(loads) };
    }),
  async plan(attempt, { runtime }) {
    const { id, mode, stale } = attempt.run;
    await attempt.finish(async (context) => {
      const concernsAll = mode === "full" || (await context.store.runs.broughtEvents(id));
      const planned = await planPeople(context, concernsAll ? "everyone" : stale);
      if (runtime.settings.model) await context.store.reviews.request(id, after(context.now, TALK_GATHERED_FOR));
      await endRun(context, id, "completed");
      return { counts: { planned } };
    });
    // What arrived during this run has waited for its end.
    runtime.dispatcher.nudge();
  },
};

/** Does one job of either tree. */
export const runStage: Stage = (attempt, scope) =>
  (triageStages[attempt.stage.agent as AgentName] ?? researchStage)(attempt, scope);
