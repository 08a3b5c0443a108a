import { type ResearchAgent, type Result, researchAgents } from "@muster/schema";
import { omit, pick, union } from "es-toolkit";
import { critique, type Drafted, faultsOf, groundsOf } from "./critique.ts";
import { evaluate } from "./evaluate.ts";
import type { Brief, Inquiry, Step, Tools } from "./inquiry.ts";
import { Meter } from "./meter.ts";
import { outline } from "./outline.ts";
import { research } from "./research.ts";
import { explainRuling, offencesOfRequest, passGate, rulingOn } from "./safety/gate.ts";
import { redact } from "./safety/screen.ts";
import { KEY_UNCERTAINTY, summarize } from "./summarize.ts";

export async function safety(drafted: Drafted, { ask }: Tools): Promise<Step<"checked">> {
  const { brief, draft } = drafted;
  const keepsFacts = (text: string): boolean =>
    text.includes(KEY_UNCERTAINTY) &&
    !faultsOf({ ...drafted, draft: { ...draft, text } }).some(({ isGrave }) => isGrave);
  const request = [brief.question, brief.background].join("\n").trim();
  const { text, ruling, history } = await passGate({ request, draft, grounds: groundsOf(drafted), keepsFacts }, ask);
  return {
    adds: { checked: { text, ruling } },
    by: draft.by,
    reasons: [ruling.action === "PASS" ? "No principle is offended." : explainRuling(ruling)],
    warnings: ruling.action === "WARN_USER" ? [explainRuling(ruling)] : [],
    history,
  };
}

type Work = (inquiry: Inquiry, tools: Tools) => Promise<Step<never>>;

/** `reads` is what the decision log shows as an agent's input, beside the brief. */
const agents: Record<ResearchAgent, { work: Work; reads: (keyof Inquiry)[] }> = {
  outline: { work: outline, reads: [] },
  research: { work: research, reads: ["outline"] },
  summarize: { work: summarize, reads: ["evidence"] },
  critique: { work: critique, reads: ["draft"] },
  safety: { work: safety, reads: ["draft"] },
  evaluate: { work: evaluate, reads: ["checked", "spent"] },
};

export interface Advanced {
  inquiry: Inquiry;
  decision: Meter["cost"] & Pick<Step<never>, "reasons" | "confidence"> & { input: object; output: object };
}

/** It lacks what the agents will add, each before the next one reads it. */
export function openInquiry(brief: Brief): Inquiry {
  const screened = { ...brief, question: redact(brief.question), background: redact(brief.background) };
  return { brief: screened, spent: { tokens: 0, ms: 0, steps: 0 }, warnings: [] as string[] } as Inquiry;
}

/** Has one agent do its part. */
export async function advance(name: ResearchAgent, before: Inquiry, { ask, ...tools }: Tools): Promise<Advanced> {
  const { work, reads } = agents[name];
  // A request that the rules will block anyway is not sent to a model.
  const willBeBlocked = rulingOn(offencesOfRequest(before.brief.question)).action === "BLOCK";
  const meter = new Meter(willBeBlocked ? undefined : ask);
  const { adds, by, reasons, confidence, history, warnings = [] } = await work(before, { ...tools, ask: meter.ask });
  const { model, tokens, ms } = meter.cost;
  const { spent, brief } = before;
  return {
    inquiry: {
      ...before,
      ...adds,
      spent: { tokens: spent.tokens + tokens, ms: spent.ms + ms, steps: spent.steps + Math.max(1, meter.calls) },
      warnings: union(before.warnings, [...warnings, ...meter.warnings]),
    },
    decision: {
      model: by === "model" ? model : undefined,
      input: { ...omit(brief, ["documents"]), ...pick(before, reads) },
      output: { ...adds, history },
      ...{ reasons, confidence, tokens, ms },
    },
  };
}

/** The whole tree, in memory. */
export async function inquire(brief: Brief, tools: Tools): Promise<Result> {
  let inquiry = openInquiry(brief);
  for (const name of researchAgents) ({ inquiry } = await advance(name, inquiry, tools));
  return inquiry.result;
}
