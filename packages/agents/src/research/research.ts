import { confidences } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { escapeRegExp, sortBy, uniq, uniqBy } from "es-toolkit";
import { z } from "zod";
import { words } from "../language/words.ts";
import { inventedIn } from "../model/grounding.ts";
import { askWithin, type Prompt } from "../model/prompt.ts";
import { FINDINGS_AT_MOST, overviewOf, quotedEvidence } from "./evidence.ts";
import type { Brief, Evidence, Finding, Inquiry, Provenance, ResearchSource, Step, Tools } from "./inquiry.ts";
import { wallTime } from "./markdown.ts";
import { type ParsedQuestion, readQuestion, tasksNamedIn } from "./question.ts";
import { type ScoredPassage, scorePassages } from "./relevance.ts";
import { redact, withoutOrders } from "./safety/screen.ts";

/** The parts of a source that a model reads. */
export interface Excerpt {
  source: ResearchSource;
  /** Counts from 1, the most promising first. */
  conversation: number;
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
  version: 2,
  tier: "reasoning",
  instructions:
    "You gather evidence for a question from a team's numbered sources. Give up to 8 findings, the most telling " +
    "first. Each has its source's number, a quote copied letter for letter from that source's text, the claim that " +
    "the quote supports, and a confidence. Read each conversation to its end: what is later taken back or corrected " +
    "is no answer. If the sources do not answer the question, give no findings. Only if it is a general question, " +
    "and not about this team, answer from what you know, with null as the source and an empty quote.",
  data: ({ brief: { question, background }, outline: { steps }, excerpts }) => ({
    question,
    background,
    steps,
    sources: excerpts.map(({ source: { origin, standing, subject }, conversation, text }, index) => ({
      number: index + 1,
      ...{ conversation, subject: subject || undefined },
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
function verifyFindings(proposed: ProposedFinding[], excerpts: Excerpt[], zone: string): Finding[] {
  const verified = proposed.flatMap(({ source: number, claim, confidence, quote: given }) => {
    const source = number === null ? undefined : excerpts[number - 1]?.source;
    const quote = source && quoteIn(source.text, given);
    if (!source || !quote) return [];
    const { origin, standing } = source;
    const isGrounded = claim.trim() !== "" && !inventedIn(claim, [quote, standing, origin.at].join("\n")).length;
    return {
      claim: isGrounded ? claim : quote,
      quote,
      confidence,
      origin,
      standing,
      when: origin.at ? wallTime(origin.at, zone) : undefined,
    };
  });
  return uniqBy(verified, ({ quote }) => quote);
}

const READ_BY_A_MODEL = { best: 12, before: 2, after: 12, characters: 16_000 };
const UNSOURCED_AT_MOST = 3;
const ORDERS_LEFT_OUT = "A source holds instructions that are aimed at an assistant. That part of it was left out.";

function sourceOfDocument({ name, text }: Brief["documents"][number]): ResearchSource {
  return {
    origin: { kind: "document", title: name, author: null, at: null, url: null, task_id: null, signal: null },
    text,
    subject: name,
    aliases: [],
    isThread: false,
    isMixed: true,
    provenance: { signal_ids: [], task_ids: [], isPrivate: true },
  };
}

function screened(source: ResearchSource): ResearchSource {
  const origin = { ...source.origin, title: withoutOrders(redact(source.origin.title)) };
  if (origin.url !== null && redact(origin.url) !== origin.url) origin.url = null;
  return { ...source, origin, subject: source.subject && origin.title, text: withoutOrders(redact(source.text)) };
}

export function provenanceOf(sources: Pick<ResearchSource, "provenance">[]): Provenance {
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
  { search, interpreter }: Pick<Tools, "search" | "interpreter">,
  documents: Brief["documents"] = [],
  keywords: string[] = [],
): Promise<Gathered> {
  const question = readQuestion(text);
  const sought = uniq([...question.concepts.map(({ word }) => word), ...keywords]);
  const stored = sought.length ? await search(sought, tasksNamedIn(text)) : [];
  const found = [...documents.map(sourceOfDocument), ...stored];
  const sources = found.map(screened);
  const hasOrders = found.some((source) => withoutOrders(source.text) !== source.text);
  const warnings = hasOrders ? [ORDERS_LEFT_OUT] : [];
  return { question, sources, passages: await scorePassages(question, sources, interpreter), warnings };
}

/** The best passages with what stands around them, and the rest of their threads. */
export function excerptsOf(passages: ScoredPassage[]): Excerpt[] {
  const { best, before, after, characters } = READ_BY_A_MODEL;
  const leads = passages.slice(0, best);
  const surroundings = leads.flatMap(({ talk, place, source }) => [
    ...talk.slice(Math.max(0, place - before), place + after),
    ...(source.isThread ? talk.slice(-after) : []),
  ]);
  let left = characters;
  const read = uniq([...leads, ...surroundings]).filter(({ text }) => {
    left -= text.length;
    return left > 0;
  });
  return [...Map.groupBy(read, ({ talk }) => talk).values()].flatMap((talk, at) =>
    [...Map.groupBy(sortBy(talk, ["place"]), ({ source }) => source)].map(([source, own]) => ({
      ...{ source, conversation: at + 1 },
      text: own.map(({ written }) => written).join("\n"),
    })),
  );
}

function stepOf(evidence: Evidence, by: Step<"evidence">["by"], reason: string, warnings: string[]): Step<"evidence"> {
  const confidence = { high: 0.9, medium: 0.6, low: 0.3 }[evidence.findings[0]?.confidence ?? "low"];
  return { adds: { evidence }, by, reasons: [reason], warnings, confidence: evidence.isSufficient ? confidence : 0 };
}

function withFewerSources({ excerpts, ...input }: ResearchInput): ResearchInput | undefined {
  return excerpts.length > 1 ? { ...input, excerpts: excerpts.slice(0, excerpts.length / 2) } : undefined;
}

function quoted(evidence: Omit<Evidence, "provenance">, sources: ResearchSource[]): Evidence {
  const cited = sources.filter(({ origin }) => evidence.findings.some((finding) => finding.origin === origin));
  return { ...evidence, provenance: provenanceOf(cited) };
}

export async function research(inquiry: Pick<Inquiry, "brief" | "outline">, tools: Tools): Promise<Step<"evidence">> {
  const { brief, outline } = inquiry;
  const overview = brief.documents.length ? undefined : await tools.overview?.(brief.question);
  if (overview) {
    const sources = (
      await tools.search(
        [],
        overview.tasks.map(({ id }) => taskId.parse(id)),
      )
    ).map(screened);
    return stepOf(quoted(overviewOf(overview, sources, tools.zone), sources), "rules", `Listed ${overview.where}.`, []);
  }
  const { question, sources, passages, warnings } = await gather(
    brief.question,
    tools,
    brief.documents,
    outline.keywords,
  );
  const found = quotedEvidence(question, passages, tools.zone);
  const byRules = (reason: string): Step<"evidence"> => stepOf(quoted(found, sources), "rules", reason, warnings);
  if (!tools.ask) return byRules(`Searched ${sources.length} sources.`);

  const excerpts = excerptsOf(passages);
  const answer = await askWithin(tools.ask, researchPrompt, { brief, outline, excerpts }, withFewerSources);
  if (!answer.ok) return byRules(answer.cause);
  const proposed = answer.reply.findings;
  const findings = verifyFindings(proposed, excerpts, tools.zone).slice(0, FINDINGS_AT_MOST);
  const unsourced = proposed.filter(({ source }) => source === null).map(({ claim }) => claim);
  const reason = `${findings.length} of the model's ${proposed.length} findings have a quote that is in its source.`;
  if (!findings.length && (!unsourced.length || found.isSufficient)) return byRules(reason);
  const evidence = {
    ...{ isSufficient: true, findings, unsourced: unsourced.slice(0, UNSOURCED_AT_MOST) },
    uncertainty: findings.length
      ? "A model chose these quotes, and may have missed others."
      : "None of the team's sources bears on this, so nothing in it was checked.",
    provenance: provenanceOf(excerpts.map(({ source }) => source)),
  };
  return stepOf(evidence, "model", reason, warnings);
}
