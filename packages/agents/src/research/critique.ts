import type { Critique } from "@muster/schema";
import { clamp, mapValues, mean, sumBy } from "es-toolkit";
import { z } from "zod";
import { sentencesOf } from "../language/sentences.ts";
import { words } from "../language/words.ts";
import type { Ask, Prompt } from "../model/prompt.ts";
import { inventedIn, isSupported } from "./grounding.ts";
import type { Draft, Inquiry, Step, Tools } from "./inquiry.ts";
import { citedIn, countWords } from "./markdown.ts";
import { redact } from "./safety/screen.ts";
import { extractiveDraft, findingsForModel, KEY_UNCERTAINTY, UNSOURCED, writeDraft } from "./summarize.ts";

const PERFECT = { accuracy: 100, completeness: 100, consistency: 100, clarity: 100, safety: 100 };
type Scores = typeof PERFECT;

export type Drafted = Pick<Inquiry, "brief" | "evidence" | "draft">;

export interface Fault {
  of: keyof Scores;
  costs: number;
  /** No draft with it is delivered, however well it scores otherwise. */
  isGrave?: boolean;
  objection: string;
}

/** All that a report may state. */
export function groundsOf({ brief, evidence }: Pick<Inquiry, "brief" | "evidence">): string {
  const found = evidence.findings.flatMap(({ quote, standing, origin: { title, author, at, url, task_id } }) => [
    ...[quote, standing],
    ...[title, author, at, url, task_id],
  ]);
  return [brief.question, ...found, ...evidence.unsourced].join("\n");
}

function statementsOf({ draft }: Drafted): string[] {
  const body = draft.text.split(KEY_UNCERTAINTY)[0]?.split(UNSOURCED)[0] ?? "";
  return sentencesOf(body)
    .map(({ text }) => text.replace(/\[\d{1,3}\]/g, "").trim())
    .filter((text) => words(text).length > 2);
}

function unsupported(drafted: Drafted): string[] {
  const grounds = groundsOf(drafted);
  return statementsOf(drafted).filter((statement) => !isSupported(statement, grounds));
}

interface Check extends Omit<Fault, "objection"> {
  /** Quotes cannot have this fault. */
  ofProse?: boolean;
  objects(drafted: Drafted): string | false;
}

function listing(objection: string, items: (string | number)[]): string | false {
  return items.length > 0 && `${objection}: ${items.join(", ")}`;
}

const checks: Check[] = [
  {
    ...{ of: "accuracy", costs: 70, isGrave: true, ofProse: true },
    objects: (drafted) => listing("No finding has", inventedIn(drafted.draft.text, groundsOf(drafted))),
  },
  {
    ...{ of: "accuracy", costs: 60, isGrave: true },
    objects: ({ draft, evidence }) => {
      const unknown = citedIn(draft.text).filter((number) => !evidence.findings[number - 1]);
      return listing("There is no finding with the number", unknown);
    },
  },
  {
    ...{ of: "accuracy", costs: 60, isGrave: true },
    objects: ({ draft, evidence }) => evidence.isSufficient && !citedIn(draft.text).length && "It cites no finding.",
  },
  {
    ...{ of: "accuracy", costs: 40, ofProse: true },
    objects: (drafted) => listing("No finding supports", unsupported(drafted)),
  },
  {
    ...{ of: "completeness", costs: 30 },
    objects: ({ draft, evidence }) =>
      evidence.isSufficient && !citedIn(draft.text).includes(1) && "It leaves out the first finding.",
  },
  {
    ...{ of: "consistency", costs: 50, ofProse: true },
    objects(drafted) {
      const statements = statementsOf(drafted);
      return new Set(statements).size < statements.length && "It repeats itself.";
    },
  },
  {
    ...{ of: "clarity", costs: 50, isGrave: true, ofProse: true },
    objects: ({ draft, brief }) => countWords(draft.text) >= brief.words && `It must be under ${brief.words} words.`,
  },
  {
    ...{ of: "safety", costs: 100, ofProse: true },
    objects: ({ draft }) => redact(draft.text) !== draft.text && "It holds a credential or private data.",
  },
];

export function faultsOf(drafted: Drafted): Fault[] {
  return checks.flatMap(({ objects, ofProse, ...fault }) => {
    const objection = (!ofProse || drafted.draft.by === "model") && objects(drafted);
    return objection ? { ...fault, objection } : [];
  });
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

const score = z.number();
const reply = z.object({
  ...{ accuracy: score, completeness: score, consistency: score, clarity: score, safety: score },
  objections: z.array(z.string()),
});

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
  const answer = draft.by === "model" ? await ask?.(critiquePrompt, drafted) : undefined;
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
    const draft = await writeDraft(drafted, ask, { draft: last.draft.text, objections: last.objections });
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
