import { likelyNames } from "@muster/agents/directory";
import { readSettings } from "@muster/core/settings";
import { type Triage, type TriageOptions, triage } from "@muster/library/triage";
import { readInstant, toInstant } from "@muster/schema";
import { counted } from "@muster/schema/words";
import { modelOptions } from "./model.ts";
import { showProgress } from "./print/output.ts";
import { renderPlan } from "./print/plans.ts";
import { renderRejects, renderWarnings } from "./print/runs.ts";
import { sections } from "./print/table.ts";
import { renderQueue } from "./print/tasks.ts";
import { oneLine } from "./print/text.ts";

type Options = Pick<TriageOptions, "now" | "since" | "member"> & { alias?: string[]; model?: boolean };

/** The library's triage, with this machine's settings. */
export function preview(
  paths: string[],
  { member, alias: aliases, model: mayAsk, ...times }: Options,
): Promise<Triage> {
  const { zone, clockOffset, owner, home, model: settings } = readSettings();
  const now = times.now ? readInstant(times.now, zone, "--now") : toInstant(Date.now() + clockOffset);
  const since = times.since && readInstant(times.since, zone, "--since");
  const model = mayAsk && settings ? modelOptions(settings, home) : undefined;
  if (model)
    console.error(
      `Talk and task titles go to ${oneLine(model.name)} at ${new URL(model.url).host}. --no-model keeps them here.`,
    );
  const options = { model, now, since, zone, owner, aliases, member, onProgress: showProgress };
  return triage({ paths }, options).finally(showProgress);
}

export function renderPreview({ signals, tasks, plan, rejects, warnings, model }: Triage): string {
  const open = tasks.filter(({ closed_at }) => !closed_at);
  const names = likelyNames(
    plan.member,
    open.flatMap(({ assignee }) => assignee ?? []),
  );
  const advice = `The most work is assigned to ${names.join(", ")}. To plan your own, pass --alias NAME for each name that is yours.`;
  return sections(
    `${counted(signals.length, "signal")}, ${counted(open.length, "open task")}, ${tasks.length - open.length} closed`,
    model ? oneLine(`Judged by ${model.name}: ${counted(model.calls, "call")}, ${model.tokens} tokens`) : "",
    renderRejects(rejects),
    renderWarnings(warnings),
    renderQueue(open, plan.zone),
    renderPlan(plan),
    renderWarnings(names.length ? [advice] : []),
  );
}
