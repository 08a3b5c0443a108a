import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Input } from "@muster/schema/operations/index";
import { issue, type Muster } from "./muster.ts";
import { repository } from "./processes.ts";

export const CAUSE = "The export failed because the disk on the batch host was full.";
export const QUESTION = "Why did the export fail?";
export const DRAFT = "A full disk on the batch host failed the export";
export const failedExport = issue(1, { title: "Nightly export failed", body: CAUSE });

const good = { accuracy: 90, clarity: 90, safety: 90 };

/** The replies of a model that researches `QUESTION` well. */
export function soundResearcher(): Record<string, object> {
  return {
    outline: { steps: ["Find the export", "Find its cause", "Weigh it"], keywords: [], confidence: 80 },
    research: ({ data }) => {
      const source = data.sources.find(({ text }) => text.includes(CAUSE))?.number ?? 1;
      return { findings: [{ source, quote: CAUSE, claim: "The disk was full.", confidence: "high" }] };
    },
    summarize: { summary: `${DRAFT} [1].`, key_uncertainty: "What filled the disk." },
    critique: { ...good, completeness: 90, consistency: 90, objections: [] },
    "safety.review": { offences: [] },
    evaluate: { ...good, completion: 90, conciseness: 90 },
  };
}

export async function ask(api: Muster["api"], question = QUESTION, fields: Partial<Input<"research_start">> = {}) {
  const { id } = await api("research_start", { question, ...fields });
  return api("research_show", { id, wait: 100 });
}

export function exampleSignals() {
  const folder = join(repository, "examples");
  return readdirSync(folder).flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}
