import type { Audience } from "@muster/schema";
import type { Brief, Draft, Evidence, Finding } from "../inquiry.ts";
import { bullets, countWords, literal, paragraphs } from "../markdown.ts";
import { wantOf } from "../wants.ts";

export const KEY_UNCERTAINTY = "Key uncertainty:";
const LABEL = "*Extractive report: quotes from the sources, not a model's prose.*";

function attribution({ origin, confidence }: Finding, audience: Audience): string {
  const { author, at, signal, kind, title } = origin;
  const place = signal?.source ?? (kind === "document" ? title : origin.task_id);
  const time = at && `${at.slice(0, 10)} ${at.slice(11, 16)} UTC`;
  const parts = {
    "non-technical": [author ?? place],
    technical: [author, place, time],
    researcher: [author, place, time, `${confidence} confidence`],
  }[audience];
  return literal(parts.filter(Boolean).join(", "));
}

function shortened(quote: string, words: number): string {
  const parts = quote.split(/\s+/);
  return parts.length > words ? `${parts.slice(0, Math.max(1, words)).join(" ")}…` : quote;
}

/** A line for each finding. Each task's standing is told once, and first if it is what was asked. */
function quoteLines({ question, audience }: Pick<Brief, "question" | "audience">, findings: Finding[]): string[] {
  const { ofTask } = wantOf(question);
  return findings.map((finding, index) => {
    const { quote, standing } = finding;
    const isNew = findings.findIndex((other) => other.standing === standing) === index;
    const told = standing && isNew && (ofTask || index === 0) ? ` ${literal(standing)}` : "";
    return `“${literal(quote)}” (${attribution(finding, audience)}) [${index + 1}]${told}`;
  });
}

/** A report that says nothing but what the sources do, with as many quotes as its length allows. */
export function extractiveDraft(
  brief: Pick<Brief, "question" | "audience" | "words">,
  { isSufficient, findings, uncertainty }: Omit<Evidence, "provenance">,
): Draft {
  const compose = ([best, ...rest]: string[]): string => {
    const body = isSufficient
      ? [LABEL, `> ${best}`, rest.length > 0 && "Also in the sources:", bullets(rest)]
      : ["**INSUFFICIENT_DATA**: the sources do not answer this.", best && `Related:\n\n${bullets([best, ...rest])}`];
    return paragraphs(...body, `${KEY_UNCERTAINTY} ${uncertainty}`);
  };
  const lines = quoteLines(brief, findings);
  while (lines.length > 1 && countWords(compose(lines)) >= brief.words) lines.pop();
  const excess = countWords(compose(lines)) - brief.words + 1;
  if (excess <= 0 || !findings[0]) return { text: compose(lines), by: "rules" };
  const quote = shortened(findings[0].quote, countWords(findings[0].quote) - excess);
  return { text: compose(quoteLines(brief, [{ ...findings[0], quote, standing: undefined }])), by: "rules" };
}
