import type { Audit, TaskDocument } from "@muster/schema";
import { clamp, mapValues, mean, uniq } from "es-toolkit";
import { maskCredentials } from "../model/credentials.ts";
import type { Checked } from "../model/prompt.ts";
import { verdictOf } from "./audit.ts";
import type { AuditOpinion } from "./prompt.ts";

/** The audit feeds the score, so a model must not be able to sink a task with it. */
const FURTHEST_FROM_RULES = 20;
const MOST_QUESTIONS = 3;
/** One line with no address in it, through which a planted text could send the reader elsewhere. */
const QUESTION = /^(?!.*(?::\/\/|www\.|\S@\S)).{10,200}[?？]$/;

export function checkAuditOpinion({ scores, questions }: AuditOpinion): Checked<AuditOpinion> {
  if (Object.values(scores).some((score) => score < 0 || score > 100)) return { rejected: "A score is out of range." };
  const asked = uniq(questions.map((question) => question.trim())).filter((question) => QUESTION.test(question));
  return { accepted: { scores, questions: asked.slice(0, MOST_QUESTIONS).map(maskCredentials) } };
}

/** The rules' audit, moved towards a model's opinion. */
export function withAuditOpinion(audit: Audit, task: TaskDocument, opinion?: AuditOpinion | null): Audit {
  if (!opinion) return audit;
  const { scores, questions } = opinion;
  const given: Record<string, number> = scores;
  const dimensions = mapValues(audit.dimensions, (own, name) =>
    clamp(given[name] ?? own, own - FURTHEST_FROM_RULES, own + FURTHEST_FROM_RULES),
  );
  const score = Math.round(mean(Object.values(dimensions)));
  return {
    ...audit,
    score,
    verdict: verdictOf(task, score),
    questions: questions.length > 0 ? questions : audit.questions,
    dimensions,
    made_by: "model",
  };
}
