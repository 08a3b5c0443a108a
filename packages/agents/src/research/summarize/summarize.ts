import type { Ask } from "../../model/prompt.ts";
import type { Draft, Inquiry, Step, Tools } from "../inquiry.ts";
import { literal, paragraphs } from "../markdown.ts";
import { extractiveDraft, KEY_UNCERTAINTY } from "./extractive.ts";
import { type Revision, summarizePrompt } from "./prompt.ts";

export const UNSOURCED = "Unsourced, from the model's own knowledge:";

type Material = Pick<Inquiry, "brief" | "evidence">;

/** The marking of what is unsourced and the closing line are set here, so that no model can leave them out. */
export async function writeDraft(
  { brief, evidence }: Material,
  ask: Ask,
  revision?: Revision,
): Promise<Draft | undefined> {
  const answer = await ask(summarizePrompt, { brief, evidence, revision });
  if (!answer.ok) return undefined;
  const summary = answer.reply.summary.split(/[*_]{0,2}key uncertainty[*_]{0,2}:/i)[0]?.trim();
  if (!summary) return undefined;
  const doubt = answer.reply.key_uncertainty.replace(/^\W*key uncertainty\W*/i, "").replace(/\s+/g, " ");
  const text = paragraphs(
    summary.replace(/\[(\d{1,3}(?:, ?\d{1,3}){1,9})\]/g, (_, list: string) => `[${list.split(/, ?/).join("][")}]`),
    evidence.unsourced.length > 0 && `${UNSOURCED} ${evidence.unsourced.map(literal).join(" ")}`,
    `${KEY_UNCERTAINTY} ${doubt.trim() || evidence.uncertainty}`,
  );
  return { text, by: "model" };
}

export async function summarize(inquiry: Material, { ask }: Tools): Promise<Step<"draft">> {
  const { brief, evidence } = inquiry;
  const written = ask && evidence.isSufficient ? await writeDraft(inquiry, ask) : undefined;
  const draft = written ?? extractiveDraft(brief, evidence);
  const reason = `${written ? "Wrote from" : "Quoted"} ${evidence.findings.length} findings for a ${brief.audience} reader.`;
  return { adds: { draft }, by: draft.by, reasons: [reason] };
}
