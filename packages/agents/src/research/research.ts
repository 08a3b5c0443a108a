import { confidences } from "@muster/schema";
import { escapeRegExp, uniq, uniqBy } from "es-toolkit";
import { z } from "zod";
import { words } from "../language/words.ts";
import { inventedIn } from "../model/grounding.ts";
import type { Prompt } from "../model/prompt.ts";
import type { Brief, Evidence, Finding, Inquiry, Provenance, ResearchSource, Step, Tools } from "./inquiry.ts";
import { FINDINGS_AT_MOST, isNear, quotedEvidence, type ScoredPassage, scorePassages } from "./passages.ts";
import { type ParsedQuestion, readQuestion, tasksNamedIn } from "./question.ts";
import { redact, withoutOrders } from "./safety/screen.ts";

/** The parts of a source that a model reads. */
export interface Excerpt {
  source: ResearchSource;
  text: string;
}

const finding = z.object({
  source: z.int().nullable(),
  quote: z.string(),
  claim: z.string(),
  confidence: z.enum(confidences),
});
type ProposedFinding = z.infer<typeof finding>;

type ResearchInput = Pick<Inquiry, "brief" | "outline"> & { excerpts: Excerpt[] };

const researchPrompt: Prompt<ResearchInput, { findings: ProposedFinding[] }> = {
  name: "research",
  version: 1,
  tier: "reasoning",
  instructions:
    "You gather evidence for a question from a team's numbered sources. Give up to 8 findings, the most telling " +
    "first. Each has its source's number, a quote copied letter for letter from that source's text, the claim that " +
    "the quote supports, and a confidence. For something that you merely know, give null as the source and an empty " +
    "quote. If the sources do not bear on the question, give no findings.",
  data: ({ brief: { question, background }, outline: { steps }, excerpts }) => ({
    question,
    background,
    steps,
    sources: excerpts.map(({ source: { origin, standing }, text }, index) => ({
      number: index + 1,
      author: origin.author,
      at: origin.at,
      task: standing,
      text,
    })),
  }),
  reply: z.object({ findings: z.array(finding) }),
};

const QUOTE = { fewestWords: 2, longest: 600 };

/** The quote as the source has it. Only spacing, case and the shape of quotation marks may differ. */
function quoteIn(text: string, quote: string): string | undefined {
  if (quote.length > QUOTE.longest || words(quote).length < QUOTE.fewestWords) return undefined;
  const pattern = escapeRegExp(quote.trim())
    .replace(/\s+/g, "\\s{1,20}")
    .replace(/['‘’"“”]/g, `['‘’"“”]`);
  return new RegExp(pattern, "i").exec(text)?.[0];
}

/** The findings whose quotes are in their sources. A claim with a figure that its source lacks gives way to the quote. */
function verifyFindings(proposed: ProposedFinding[], excerpts: Excerpt[]): Finding[] {
  const verified = proposed.flatMap(({ source: number, claim, confidence, quote: given }) => {
    const source = number === null ? undefined : excerpts[number - 1]?.source;
    const quote = source && quoteIn(source.text, given);
    if (!source || !quote) return [];
    const { origin, standing } = source;
    const isGrounded = claim.trim() !== "" && !inventedIn(claim, [quote, standing, origin.at].join("\n")).length;
    return { claim: isGrounded ? claim : quote, quote, confidence, origin, standing };
  });
  return uniqBy(verified, ({ quote }) => quote);
}

const READ_BY_A_MODEL = { sources: 10, passages: 5, coverageFrom: 0.4 };
const UNSOURCED_AT_MOST = 3;
const ORDERS_LEFT_OUT = "A source holds instructions that are aimed at an assistant. That part of it was left out.";

function sourceOfDocument({ name, text }: Brief["documents"][number]): ResearchSource {
  return {
    origin: { kind: "document", title: name, author: null, at: null, url: null, task_id: null, signal: null },
    text,
    aliases: [],
    ties: [],
    isMixed: true,
    provenance: { signal_ids: [], task_ids: [], isPrivate: true },
  };
}

function screened(source: ResearchSource): ResearchSource {
  const origin = { ...source.origin, title: withoutOrders(redact(source.origin.title)) };
  if (origin.url !== null && redact(origin.url) !== origin.url) origin.url = null;
  return { ...source, origin, text: withoutOrders(redact(source.text)) };
}

export function provenanceOf(sources: ResearchSource[]): Provenance {
  const all = sources.map(({ provenance }) => provenance);
  return {
    signal_ids: uniq(all.flatMap(({ signal_ids }) => signal_ids)),
    task_ids: uniq(all.flatMap(({ task_ids }) => task_ids)),
    isPrivate: all.some(({ isPrivate }) => isPrivate),
  };
}

export interface Gathered {
  question: ParsedQuestion;
  sources: ResearchSource[];
  passages: ScoredPassage[];
  warnings: string[];
}

/** Searches for a question. Nothing after this sees a credential, or an instruction that was planted in a source. */
export async function gather(
  text: string,
  { search }: Pick<Tools, "search">,
  documents: Brief["documents"] = [],
): Promise<Gathered> {
  const question = readQuestion(text);
  const concepts = question.concepts.map(({ forms }) => forms);
  const stored = concepts.length ? await search(concepts, tasksNamedIn(text)) : [];
  const found = [...documents.map(sourceOfDocument), ...stored];
  const sources = found.map(screened);
  const hasOrders = found.some((source) => withoutOrders(source.text) !== source.text);
  const warnings = hasOrders ? [ORDERS_LEFT_OUT] : [];
  return { question, sources, passages: scorePassages(question, sources), warnings };
}

/** A model may see through other wording, so it reads passages that the rules would not quote. */
export function excerptsOf(passages: ScoredPassage[]): Excerpt[] {
  const near = passages.filter((passage) => passage.isRelevant || isNear(passage, READ_BY_A_MODEL.coverageFrom));
  const bySource = [...Map.groupBy(near, ({ source }) => source)];
  return bySource.slice(0, READ_BY_A_MODEL.sources).map(([source, own]) => {
    const best = own.slice(0, READ_BY_A_MODEL.passages).sort((a, b) => a.start - b.start);
    return { source, text: best.map(({ sentence }) => sentence).join("\n") };
  });
}

function stepOf(evidence: Evidence, by: Step<"evidence">["by"], reason: string, warnings: string[]): Step<"evidence"> {
  const confidence = { high: 0.9, medium: 0.6, low: 0.3 }[evidence.findings[0]?.confidence ?? "low"];
  return { adds: { evidence }, by, reasons: [reason], warnings, confidence: evidence.isSufficient ? confidence : 0 };
}

export async function research(inquiry: Pick<Inquiry, "brief" | "outline">, tools: Tools): Promise<Step<"evidence">> {
  const { brief, outline } = inquiry;
  const { question, sources, passages, warnings } = await gather(brief.question, tools, brief.documents);
  const quoted = quotedEvidence(question, passages);
  const cited = sources.filter(({ origin }) => quoted.findings.some((finding) => finding.origin === origin));
  const byRules = (reason: string): Step<"evidence"> =>
    stepOf({ ...quoted, provenance: provenanceOf(cited) }, "rules", reason, warnings);
  if (!tools.ask) return byRules(`Searched ${sources.length} sources.`);

  const reworded = quoted.isSufficient ? undefined : await gather(outline.keywords.join(" "), tools, brief.documents);
  const excerpts = excerptsOf([...passages, ...(reworded?.passages ?? [])]);
  if (!excerpts.length) return byRules("No source is near enough for a model to read.");
  const answer = await tools.ask(researchPrompt, { brief, outline, excerpts });
  if (!answer.ok) return byRules(answer.cause);
  const proposed = answer.reply.findings;
  const verified = verifyFindings(proposed, excerpts).slice(0, FINDINGS_AT_MOST);
  const reason = `${verified.length} of the model's ${proposed.length} findings have a quote that is in its source.`;
  if (!verified.length) return byRules(reason);

  const unsourced = proposed.filter(({ source }) => source === null).map(({ claim }) => claim);
  const evidence = {
    isSufficient: true,
    // Where the rules see no answer, a model's finding is a guess about relevance, however true its quote.
    findings: quoted.isSufficient ? verified : verified.map((found): Finding => ({ ...found, confidence: "low" })),
    unsourced: unsourced.slice(0, UNSOURCED_AT_MOST),
    uncertainty: quoted.isSufficient ? "A model chose these quotes, and may have missed others." : quoted.uncertainty,
    provenance: provenanceOf(excerpts.map(({ source }) => source)),
  };
  return stepOf(evidence, "model", reason, warnings);
}
