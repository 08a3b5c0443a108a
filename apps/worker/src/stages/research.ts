import { advance } from "@muster/agents/research/agents";
import { askFor } from "@muster/core/model/client";
import { openReport, saveAdvance } from "@muster/core/research/progress";
import { searchAs } from "@muster/core/research/search";
import { completeRun } from "@muster/core/runs/progress";
import { on } from "@muster/core/runtime/context";
import { databaseOf } from "@muster/core/runtime/runtime";
import { asMember } from "@muster/core/runtime/system";
import { rootOf } from "@muster/core/runtime/tree";
import { type ResearchAgent, runKey } from "@muster/schema";
import type { Stage } from "../attempt.ts";

/** The agent works outside the transaction. If it has to work again, the model's cache has its finished calls. */
export function researchStage(agent: ResearchAgent): Stage {
  return async (attempt, { runtime, stopping }) => {
    const { run, stage } = attempt;
    // A search needs a plan for its own words.
    const context = { ...attempt.context, ...on(databaseOf(runtime).store) };
    const report = await openReport(context, run.id);
    const tools = {
      ask: askFor(context, { run: runKey(run.id), signal: stopping }),
      search: searchAs(asMember(context, run.requested_by), report?.task_id),
    };
    const advanced = report && (await advance(agent, report.inquiry, tools));
    await attempt.finish(async (inTransaction) => {
      if (report && advanced) await saveAdvance(inTransaction, stage, report, advanced);
      if (agent === rootOf(run)) await completeRun(inTransaction, run.id);
      return {};
    });
  };
}
