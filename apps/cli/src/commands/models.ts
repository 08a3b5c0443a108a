import type { Decision, ModelStatus } from "@muster/schema";
import { counted, examSentence } from "@muster/schema/words";
import type { Command } from "commander";
import { api, readPages } from "../api.ts";
import { define } from "../define.ts";
import { LIMIT } from "../options.ts";
import { output } from "../print/output.ts";
import { paragraph } from "../print/table.ts";
import { oneLine, paint } from "../print/text.ts";

const LATEST = 50;

function renderStatus({ models, exam, days, tokens_today, daily_tokens }: ModelStatus): string {
  const [judge] = models;
  if (!judge) return "No model is set, so the built-in judge decides everything.";
  return [
    ...models.map(({ name, cause }) => `${name}: ${cause ? `the breaker is open. ${cause}` : "in use"}`),
    exam ? examSentence(judge.name, exam) : `${judge.name} has not sat its test yet.`,
    `${tokens_today} of today's ${daily_tokens} tokens are spent.`,
    ...days.map(({ date, calls, tokens }) => `${date} ${counted(calls, "call")}, ${tokens} tokens`),
  ]
    .map(oneLine)
    .join("\n");
}

function renderDecision({ at, run, agent, tasks, model, tokens, ms, reasons }: Decision): string {
  const subject = oneLine([run, agent, ...tasks, `by ${model ?? "the rules"}`].filter(Boolean).join(" "));
  const heading = `${paint("dim", at)} ${subject} ${paint("dim", `${tokens} tokens, ${ms} ms`)}`;
  return [heading, ...reasons.map((reason) => paragraph(oneLine(reason), 2))].join("\n");
}

export function addModelCommands(program: Command): void {
  define(program, "model", "say which model the server uses, and what each day has cost", "muster model").action(
    async (_, command) => output(command, await api("model_status", {}), renderStatus),
  );

  define(program, "decisions", "list what the agents decided and why, newest first", "muster decisions --task MU-7")
    .option("--run <id>", "only those of this run")
    .option("--agent <name>", "only those of this agent")
    .option("--task <id>", "only those about this task")
    .option("--since <time>", "from this date or time on")
    .option("--until <time>", "before this date or time")
    .option(...LIMIT, LATEST)
    .action(async ({ limit, ...filters }, command) => {
      const page = await readPages((paging) => api("decision_list", { ...filters, ...paging }), limit);
      await output(command, page, ({ items }) => items.map(renderDecision).join("\n") || "No decisions.");
    });
}
