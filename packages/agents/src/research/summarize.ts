import type { Audience } from "@muster/schema";
import { z } from "zod";
import type { Ask, Prompt } from "../model/prompt.ts";
import type { Brief, Draft, Evidence, Finding, Inquiry, Step, Tools } from "./inquiry.ts";
import { bullets, countWords, literal, paragraphs } from "./markdown.ts";
import { kindOf } from "./question.ts";

export const KEY_UNCERTAINTY = "Key uncertainty:";
const LABEL = "*Extractive report: quotes from the sources, not a model's prose.*";

function attribution({ origin, confidence, when: time }: Finding, audience: Audience): string {
  const { author, signal, kind, title } = origin;
  const place = signal?.source ?? (kind === "document" ? title : origin.task_id);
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
  const { ofTask } = kindOf(question);
  return findings.map((finding, index) => {
    const { quote, standing, heading } = finding;
    const isNew = findings.findIndex((other) => other.standing === standing) === index;
    const told = standing && isNew && (ofTask || index === 0 || heading) ? ` ${literal(standing)}` : "";
    return `${heading ? `**${literal(heading)}**: ` : ""}“${literal(quote)}” (${attribution(finding, audience)}) [${index + 1}]${told}`;
  });
}

/** Below this, a quote says too little to be worth its line. */
const FEWEST_WORDS = 12;

/** A report that says nothing but what the sources do, with as many quotes as its length allows. */
export function extractiveDraft(
  brief: Pick<Brief, "question" | "audience" | "words">,
  { isSufficient, isOverview, findings, uncertainty }: Omit<Evidence, "provenance">,
): Draft {
  // What came of the first quote is kept with it, and an overview keeps each of its tasks.
  const kept = isOverview ? findings.length : 1 + findings.filter(({ isSequel }) => isSequel).length;
  isSufficient &&= findings.length > 0;
  const compose = (count: number, wordsOfQuote = brief.words): string => {
    const cut = findings
      .slice(0, count)
      .map((finding) => ({ ...finding, quote: shortened(finding.quote, wordsOfQuote) }));
    const lines = quoteLines(brief, cut);
    const [lead, rest] = isOverview ? [[], lines] : [lines.slice(0, kept), lines.slice(kept)];
    const body = isSufficient
      ? [
          LABEL,
          lead.map((line, at) => `> ${at ? "Later: " : ""}${line}`).join("\n>\n"),
          lead[0] && rest[0] && "Also in the sources:",
          bullets(rest),
        ]
      : ["**INSUFFICIENT_DATA**: the sources do not answer this.", count > 0 && `Related:\n\n${bullets(lines)}`];
    const left = isOverview && count < kept && `${kept - count} more did not fit. Ask for more words.`;
    return paragraphs(...body, left, `${KEY_UNCERTAINTY} ${uncertainty}`);
  };
  const fits = (text: string): boolean => countWords(text) < brief.words;
  let [count, wordsOfQuote] = [findings.length, brief.words];
  while (count > kept && !fits(compose(count))) count--;
  while (count > 1 && !fits(compose(count, FEWEST_WORDS))) count--;
  while (wordsOfQuote > 1 && !fits(compose(count, wordsOfQuote))) wordsOfQuote = Math.floor(0.9 * wordsOfQuote);
  return { text: compose(count, wordsOfQuote), by: "rules" };
}

const READERS: Record<Audience, string> = {
  technical: "an engineer, who wants exact names and figures",
  "non-technical": "someone outside engineering, who wants plain words and the effect on people",
  researcher: "an analyst, who wants the strength of each piece of evidence",
};

/** The findings as every later prompt shows them. */
export function findingsForModel({ findings }: Evidence): object[] {
  return findings.map(({ claim, quote, confidence, standing, heading, when: at, origin: { author } }, index) => ({
    number: index + 1,
    ...{ heading, claim, quote, confidence, author, at },
    task: standing,
  }));
}

interface Material extends Pick<Inquiry, "brief" | "evidence"> {
  /** A draft that was sent back, and why. */
  revision?: { draft: string; objections: string[] };
}

const reply = z.object({ summary: z.string(), key_uncertainty: z.string() });

const summarizePrompt: Prompt<Material, z.infer<typeof reply>> = {
  name: "summarize",
  version: 2,
  tier: "reasoning",
  instructions:
    "You answer a question for the given reader, in Markdown and within the word limit, from numbered findings and " +
    "nothing else. Put the answer first. End each statement with the number of its finding, like [1]. " +
    "Where findings have headings, cover each. " +
    "Then name in one sentence the most important thing that the findings leave open. " +
    "If there is a revision, write its draft again so that the objections no longer hold.",
  data: ({ brief: { question, audience, words }, evidence, revision }) => ({
    question,
    reader: READERS[audience],
    word_limit: Math.round(words * 0.7),
    findings: findingsForModel(evidence),
    revision,
  }),
  reply,
};

export const UNSOURCED = "Unsourced, from the model's own knowledge:";

/** The marking of what is unsourced and the closing line are set here, so that no model can leave them out. */
export async function writeDraft({ brief, evidence, revision }: Material, ask: Ask): Promise<Draft | undefined> {
  const known = evidence.unsourced.length > 0 && `${UNSOURCED} ${evidence.unsourced.map(literal).join(" ")}`;
  if (!evidence.findings.length)
    return { text: paragraphs(known, `${KEY_UNCERTAINTY} ${evidence.uncertainty}`), by: "model" };
  const answer = await ask(summarizePrompt, { brief, evidence, revision });
  if (!answer.ok) return undefined;
  const summary = answer.reply.summary.split(/[*_]{0,2}key uncertainty[*_]{0,2}:/i)[0]?.trim();
  if (!summary) return undefined;
  const doubt = answer.reply.key_uncertainty.replace(/^\W*key uncertainty\W*/i, "").replace(/\s+/g, " ");
  const text = paragraphs(
    summary.replace(/\[(\d{1,3}(?:, ?\d{1,3}){1,9})\]/g, (_, list: string) => `[${list.split(/, ?/).join("][")}]`),
    known,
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
