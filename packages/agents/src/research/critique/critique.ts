import type { Critique } from "@muster/schema";
import type { Ask } from "../../model/prompt.ts";
import type { Draft, Step, Tools } from "../inquiry.ts";
import { meanOf, stricterOf } from "../scores.ts";
import { extractiveDraft } from "../summarize/extractive.ts";
import { writeDraft } from "../summarize/summarize.ts";
import { type Drafted, faultsOf, type Scores, scoresOf } from "./checks.ts";
import { critiquePrompt } from "./prompt.ts";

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
