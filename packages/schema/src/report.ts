import { z } from "zod";
import { madeBy } from "./model.ts";
import { runStatuses } from "./run.ts";
import { researchAgents } from "./vocabulary.ts";

/** The built-in member who works `scout` tasks. */
export const RESEARCHER = "researcher";

export const audiences = ["technical", "non-technical", "researcher"] as const;
export type Audience = (typeof audiences)[number];

export const confidences = ["high", "medium", "low"] as const;
export type Confidence = (typeof confidences)[number];

/** Where a quote can be read: at its URL, in its task, or by asking why of its signal. */
const origin = z.object({
  kind: z.enum(["signal", "task", "comment", "document"]),
  title: z.string(),
  author: z.string().nullable(),
  at: z.string().nullable(),
  url: z.string().nullable(),
  task_id: z.string().nullable(),
  signal: z.object({ source: z.string(), id: z.string() }).nullable(),
});
export type Origin = z.infer<typeof origin>;

const citation = origin.extend({
  number: z.int().describe("The answer cites it as [1], [2] and so on"),
  quote: z.string(),
  confidence: z.enum(confidences),
});
export type Citation = z.infer<typeof citation>;

export const safetyRuling = z.object({
  action: z.enum(["PASS", "WARN_USER", "BLOCK"]),
  principles: z.array(z.string()).describe("Those that the request or the final text offends"),
  revisions: z.int(),
});
export type SafetyRuling = z.infer<typeof safetyRuling>;

const critique = z.object({
  verdict: z.enum(["PASS", "NEEDS_REVISION", "FAIL"]),
  score: z.number(),
  revisions: z.int(),
});
export type Critique = z.infer<typeof critique>;

const evaluation = z.object({
  scores: z.record(z.string(), z.number()),
  quality: z.number(),
  efficiency: z.number(),
  total: z.number(),
  grade: z.enum(["A", "B", "C", "D", "F"]),
});
export type Evaluation = z.infer<typeof evaluation>;

/** What a reader may see of research. It exists only once the safety gate has ruled. */
const result = z.object({
  outcome: z.enum(["ANSWERED", "INSUFFICIENT_DATA", "FAILED_CRITIQUE", "BLOCKED", "FORGOTTEN"]),
  answer: z.string().describe("Markdown. If there is no answer, it says why"),
  made_by: madeBy.describe("By rules, it is made of quotes alone"),
  citations: z.array(citation),
  warnings: z.array(z.string()),
  critique: critique.nullable(),
  safety: safetyRuling.nullable(),
  evaluation: evaluation.nullable(),
});
export type Result = z.infer<typeof result>;

export const report = z.object({
  id: z.string(),
  status: z.enum(runStatuses),
  question: z.string(),
  audience: z.enum(audiences),
  task_id: z.string().nullable().describe("The scout task that it is for"),
  ...result.shape,
  outcome: result.shape.outcome.nullable().describe("Null, like all of the result, until it is completed"),
  answer: result.shape.answer.nullable(),
  made_by: result.shape.made_by.nullable(),
  error: z.string().nullable(),
  stages: z.array(
    z.object({ agent: z.enum(researchAgents), status: z.enum(runStatuses), attempts: z.int(), ms: z.int() }),
  ),
  tokens: z.int(),
  created_at: z.string(),
  finished_at: z.string().nullable(),
});
export type Report = z.infer<typeof report>;
