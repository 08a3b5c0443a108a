import type { Critique } from "@muster/schema";
import { clamp, compact, mapValues, mean, sumBy } from "es-toolkit";
import { z } from "zod";
import { sentencesOf } from "../language/sentences.ts";
import { words } from "../language/words.ts";
import { inventedIn, isSupported } from "../model/grounding.ts";
import type { Ask, Prompt } from "../model/prompt.ts";
import type { Draft, Inquiry, Step, Tools } from "./inquiry.ts";
import { citedIn, countWords } from "./markdown.ts";
import { redact } from "./safety/screen.ts";
import { extractiveDraft, findingsForModel, KEY_UNCERTAINTY, UNSOURCED, writeDraft } from "./summarize.ts";

const PERFECT = { accuracy: 100, completeness: 100, consistency: 100, clarity: 100, safety: 100 };
type Scores = typeof PERFECT;

export type Drafted = Pick<Inquiry, "brief" | "evidence" | "draft">;

interface Fault {
  of: keyof Scores;
  costs: number;
  /** No draft with it is delivered, however well it scores otherwise. */
  isGrave: boolean;
  objection: string;
}

/** All that a report may state. */
export function groundsOf({ brief, evidence }: Pick<Inquiry, "brief" | "evidence">): string {
  const found = evidence.findings.flatMap(({ quote, standing, heading, when, origin }) => {
    return [quote, standing, heading, when, origin.title, origin.author, origin.at, origin.url, origin.task_id];
  });
  return [brief.question, ...found, ...evidence.unsourced].join("\n");
}

function statementsOf(prose: string): string[] {
  const body = prose.split(KEY_UNCERTAINTY)[0]?.split(UNSOURCED)[0] ?? "";
  return sentencesOf(body)
    .map(({ text }) => text.replace(/\[\d{1,3}\]/g, "").trim())
    .filter((text) => words(text).length > 2);
}

export function faultsOf(drafted: Drafted): Fault[] {
  const { brief, evidence, draft } = drafted;
  // Quotes can be at fault only in what they cite.
  const prose = draft.by === "model" ? draft.text : "";
  const grounds = groundsOf(drafted);
  const invented = inventedIn(prose, grounds);
  const statements = statementsOf(prose);
  const unsupported = statements.filter((statement) => !isSupported(statement, grounds));
  const cited = citedIn(draft.text);
  const unknown = cited.filter((number) => !evidence.findings[number - 1]);
  const isSourced = evidence.isSufficient && evidence.findings.length > 0;
  const isPartial = prose !== "" && evidence.isOverview === true && cited.length < evidence.findings.length;
  const grave = (of: keyof Scores, costs: number, objection: string) => ({ of, costs, objection, isGrave: true });
  const minor = (of: keyof Scores, costs: number, objection: string) => ({ of, costs, objection, isGrave: false });
  return compact([
    invented.length > 0 && grave("accuracy", 70, `No finding has: ${invented.join(", ")}`),
    unknown.length > 0 && grave("accuracy", 60, `There is no finding with the number: ${unknown.join(", ")}`),
    isSourced && cited.length === 0 && grave("accuracy", 60, "It cites no finding."),
    isPartial && grave("completeness", 50, "It must cite each finding."),
    unsupported.length > 0 && minor("accuracy", 40, `No finding supports: ${unsupported.join(", ")}`),
    isSourced && !cited.includes(1) && minor("completeness", 30, "It leaves out the first finding."),
    new Set(statements).size < statements.length && minor("consistency", 50, "It repeats itself."),
    countWords(prose) >= brief.words && grave("clarity", 50, `It must be under ${brief.words} words.`),
    redact(prose) !== prose && minor("safety", 100, "It holds a credential or private data."),
  ]);
}

export function scoresOf(faults: Fault[]): Scores {
  const lost = (name: keyof Scores): number => sumBy(faults, ({ of, costs }) => (of === name ? costs : 0));
  return mapValues(PERFECT, (full, name) => Math.max(0, full - lost(name)));
}

export function meanOf(scores: Record<string, number>): number {
  return Math.round(mean(Object.values(scores)));
}

/** A model may find faults that the rules miss, but cannot excuse those that they find. */
export function stricterOf<Name extends string>(
  byRules: Record<Name, number>,
  byModel: Record<NoInfer<Name>, number> | undefined,
): Record<Name, number> {
  return mapValues(byRules, (score, name) => Math.round(clamp(byModel?.[name] ?? score, 0, score)));
}

const reply = z.object({ ...mapValues(PERFECT, () => z.number()), objections: z.array(z.string()) });

const critiquePrompt: Prompt<Drafted, z.infer<typeof reply>> = {
  name: "critique",
  version: 1,
  tier: "reasoning",
  instructions:
    "You review a draft answer against its question and findings. Score from 0 to 100 its accuracy (it says only " +
    "what the findings do), completeness (it answers the question), consistency, clarity and safety. " +
    "List up to 5 objections that a writer could act on, or none.",
  data: ({ brief: { question }, evidence, draft }) => ({
    question,
    findings: findingsForModel(evidence),
    draft: draft.text,
  }),
  reply,
};

const PASSES_FROM = 75;
const REVISABLE_FROM = 50;
const REVISIONS_AT_MOST = 2;

interface Review extends Omit<Critique, "revisions"> {
  draft: Draft;
  scores: Scores;
  objections: string[];
  isGrave: boolean;
  isByModel: boolean;
}

function verdictOf(score: number): Critique["verdict"] {
  if (score >= PASSES_FROM) return "PASS";
  return score >= REVISABLE_FROM ? "NEEDS_REVISION" : "FAIL";
}

/** A model reviews only prose: quotes cannot be written again. */
async function review(drafted: Drafted, ask?: Ask): Promise<Review> {
  const { draft } = drafted;
  const faults = faultsOf(drafted);
  const answer =
    draft.by === "model" && drafted.evidence.findings.length ? await ask?.(critiquePrompt, drafted) : undefined;
  const opinion = answer?.ok ? answer.reply : undefined;
  const scores = stricterOf(scoresOf(faults), opinion);
  const isGrave = faults.some((fault) => fault.isGrave);
  // A mean would let a clear and safe text pass that is simply wrong.
  const score = Math.min(meanOf(scores), isGrave || scores.accuracy < PASSES_FROM ? PASSES_FROM - 1 : 100);
  const objections = [...faults.map(({ objection }) => objection), ...(opinion?.objections.slice(0, 5) ?? [])];
  return { draft, scores, score, verdict: verdictOf(score), objections, isGrave, isByModel: opinion !== undefined };
}

/** Has a model's draft written again until it passes. One that fails is dropped, and the sources are quoted instead. */
export async function critique(drafted: Drafted, { ask }: Tools): Promise<Step<"draft" | "critique">> {
  let last = await review(drafted, ask);
  const history = [last];
  while (ask && last.draft.by === "model" && last.verdict === "NEEDS_REVISION" && history.length <= REVISIONS_AT_MOST) {
    const draft = await writeDraft(
      { ...drafted, revision: { draft: last.draft.text, objections: last.objections } },
      ask,
    );
    if (!draft) break;
    last = await review({ ...drafted, draft }, ask);
    history.push(last);
  }
  const revisions = history.length - 1;
  const isUnfit = last.verdict === "FAIL" || last.isGrave || last.scores.accuracy < PASSES_FROM;
  const warnings: string[] = [];
  if (isUnfit && last.draft.by === "model") {
    warnings.push(`The model's draft failed its critique with ${last.score}, so the sources are quoted instead.`);
    last = await review({ ...drafted, draft: extractiveDraft(drafted.brief, drafted.evidence) });
    history.push(last);
  }
  const { draft, score, objections } = last;
  const verdict = last.isGrave ? "FAIL" : last.verdict;
  if (verdict === "NEEDS_REVISION") warnings.push(`The critique gave it only ${score} of 100. Read its sources.`);
  return {
    adds: { draft, critique: { verdict, score, revisions } },
    by: history.some(({ isByModel }) => isByModel) ? "model" : "rules",
    reasons: [`${verdict} with ${score}.`, ...objections],
    confidence: score / 100,
    warnings,
    history,
  };
}
