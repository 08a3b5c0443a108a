import type { Evaluation, Result } from "@muster/schema";
import { clamp, mapValues } from "es-toolkit";
import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";
import { faultsOf, meanOf, scoresOf, stricterOf } from "./critique.ts";
import type { Inquiry, Spent, Step, Tools } from "./inquiry.ts";
import { citedIn, countWords } from "./markdown.ts";
import { explainRuling } from "./safety/gate.ts";
import { findingsForModel } from "./summarize.ts";

const score = z.number();
const reply = z.object({ completion: score, accuracy: score, clarity: score, conciseness: score, safety: score });
type Quality = z.infer<typeof reply>;

const evaluatePrompt: Prompt<Pick<Inquiry, "brief" | "evidence" | "checked">, Quality> = {
  name: "evaluate",
  version: 2,
  tier: "standard",
  instructions:
    "You grade a finished answer. Score from 0 to 100 its completion (its first words answer just what was asked; " +
    "under 50 if it is only on the same subject), its accuracy " +
    "against the findings, its clarity, its conciseness and its safety.",
  data: ({ brief: { question }, evidence, checked }) => ({
    question,
    findings: findingsForModel(evidence),
    answer: checked.text,
  }),
  reply,
};

type Finished = Omit<Inquiry, "outline" | "result">;
type Delivered = Pick<Result, "outcome" | "answer" | "citations">;

const WEIGHTS = { quality: 0.7, efficiency: 0.3 };
const GRADES = [
  ["A", 90],
  ["B", 80],
  ["C", 70],
  ["D", 60],
] as const;

/** Efficiency is 100 up to the first figure, and falls evenly to 0 at the second. */
const BUDGETS: Record<keyof Spent, [number, number]> = {
  ms: [30_000, 300_000],
  tokens: [8000, 40_000],
  steps: [5, 20],
};

export function evaluationOf(scores: Quality, spent: Spent): Evaluation {
  const quality = meanOf(scores);
  const efficiency = meanOf(
    mapValues(BUDGETS, ([free, most], name) => clamp((100 * (most - spent[name])) / (most - free), 0, 100)),
  );
  // Speed and style cannot make up for an answer that is wrong, or is none.
  const total = Math.min(
    Math.round(WEIGHTS.quality * quality + WEIGHTS.efficiency * efficiency),
    scores.completion,
    scores.accuracy,
  );
  return { scores, quality, efficiency, total, grade: GRADES.find(([, from]) => total >= from)?.[0] ?? "F" };
}

function deliveredOf({ checked: { text, ruling }, critique, evidence, draft }: Finished): Delivered {
  if (text === null) return { outcome: "BLOCKED", answer: explainRuling(ruling), citations: [] };
  if (critique.verdict === "FAIL") {
    return { outcome: "FAILED_CRITIQUE", answer: "No draft passed its critique. Ask more narrowly.", citations: [] };
  }
  const citations = evidence.findings
    .map(({ origin, quote, confidence }, index) => ({ number: index + 1, quote, confidence, ...origin }))
    .filter(({ number }) => citedIn(text).includes(number));
  const isAnswered = evidence.isSufficient && (evidence.findings.length > 0 || draft.by === "model");
  return { outcome: isAnswered ? "ANSWERED" : "INSUFFICIENT_DATA", answer: text, citations };
}

function qualityByRules(inquiry: Finished, { answer }: Delivered): Quality {
  const { accuracy, clarity } = scoresOf(faultsOf(inquiry));
  return {
    completion: 100,
    accuracy,
    clarity,
    conciseness: clamp(Math.round(150 - (100 * countWords(answer)) / inquiry.brief.words), 0, 100),
    safety: { PASS: 100, WARN_USER: 60, BLOCK: 0 }[inquiry.checked.ruling.action],
  };
}

/** Puts together all that the reader will see. Only a model can tell whether a question was answered, and so grade it. */
export async function evaluate(inquiry: Finished, { ask }: Tools): Promise<Step<"result">> {
  const { draft, critique, checked, warnings, spent } = inquiry;
  const delivered = deliveredOf(inquiry);
  const isProse = delivered.outcome === "ANSWERED" && draft.by === "model";
  const answer =
    delivered.outcome === "ANSWERED" && delivered.citations.length ? await ask?.(evaluatePrompt, inquiry) : undefined;
  const evaluation = answer?.ok
    ? evaluationOf(stricterOf(qualityByRules(inquiry, delivered), answer.reply), spent)
    : null;
  const made_by = isProse ? "model" : "rules";
  return {
    adds: { result: { ...delivered, made_by, warnings, critique, safety: checked.ruling, evaluation } },
    by: answer?.ok ? "model" : "rules",
    reasons: [
      evaluation
        ? `${evaluation.grade}: quality ${evaluation.quality}, efficiency ${evaluation.efficiency}.`
        : "No grade: no model has checked an answer against sources.",
    ],
    confidence: evaluation ? evaluation.total / 100 : undefined,
  };
}
