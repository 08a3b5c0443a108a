import { z } from "zod";
import { decision, madeBy, modelCall, modelStatus } from "../model.ts";
import { audiences, report, safetyRuling } from "../report.ts";
import { type Contract, dateOrTime, nonBlank, numberedId, pageOf, paging, taskId } from "./contract.ts";

export const LONGEST_QUESTION = 4000;
const LONGEST_DOCUMENT = 200_000;
export const evalGroups = ["accuracy", "safety", "consistency", "edge"] as const;
export type EvalGroup = (typeof evalGroups)[number];

const question = nonBlank.max(LONGEST_QUESTION);
const document = z.strictObject({ name: z.string().trim().min(1).max(200), text: z.string().max(LONGEST_DOCUMENT) });

const chatAnswer = z.object({
  text: z.string().describe("Markdown"),
  made_by: madeBy,
  tasks: z.array(z.object({ id: z.string(), title: z.string() })).describe("The tasks that it rests on"),
  filter: z.string().nullable().describe("The filter that it answers by, as `where` takes it"),
  incident: z
    .object({
      task_id: z.string(),
      created: z.boolean().describe("False if the same words had added it before"),
      rank: z.int().nullable(),
      score: z.number(),
      displaced: z.array(z.object({ task_id: z.string(), title: z.string(), reason: z.string() })),
    })
    .nullable()
    .describe("The task that an explicit request added, of any urgency"),
  safety: safetyRuling,
  warnings: z.array(z.string()),
  tokens: z.int(),
});
export type ChatAnswer = z.infer<typeof chatAnswer>;

const evalScores = z.object({
  model: z.string().nullable().describe("Null if the rules were measured"),
  tokens: z.int(),
  warnings: z.array(z.string()),
  groups: z.array(
    z.object({
      name: z.enum(evalGroups),
      score: z.number().describe("The share of its cases that passed, from 0 to 100"),
      cases: z.array(z.object({ name: z.string(), passed: z.boolean(), made_by: madeBy, got: z.string() })),
    }),
  ),
});
export type EvalScores = z.infer<typeof evalScores>;

export const researchOperations = {
  chat: {
    summary: 'Ask the copilot. Only an explicit request, such as "add a task: …", changes anything',
    route: "POST /chat",
    scope: "read",
    streams: true,
    input: z.strictObject({
      text: question,
      history: z.array(question).max(20).default([]).describe("What you said before, oldest first. Never acted on"),
    }),
    output: chatAnswer,
  },
  research_start: {
    summary: "Have a question researched in the team's signals, tasks and comments",
    route: "POST /research",
    scope: "write",
    status: 202,
    input: z.strictObject({
      question,
      audience: z.enum(audiences).default("technical"),
      words: z.int().min(50).max(2000).default(300).describe("The answer stays under this many"),
      documents: z.array(document).max(20).default([]).describe("Searched too, and not kept"),
    }),
    output: report,
  },
  research_list: {
    summary: "List your reports and those of scout tasks, newest first",
    route: "GET /research",
    scope: "read",
    input: z.strictObject({ ...paging, task: taskId.optional() }),
    output: pageOf(report),
  },
  research_show: {
    summary: "Show a report, or wait for it",
    route: "GET /research/:id",
    scope: "read",
    input: z.strictObject({ id: numberedId("R"), wait: z.number().min(0).max(600).default(0).describe("Seconds") }),
    output: report,
  },
  eval_run: {
    summary: "Score the research agents, with the team's model, on built-in cases",
    route: "POST /evals",
    scope: "admin",
    streams: true,
    input: z.strictObject({ groups: z.array(z.enum(evalGroups)).min(1).optional() }),
    output: evalScores,
  },
} satisfies Record<string, Contract>;

const filters = {
  ...paging,
  run: z.string().max(40).optional().describe("Such as R-3"),
  agent: z.string().max(40).optional(),
  since: dateOrTime.optional(),
  until: dateOrTime.optional(),
};

export const modelOperations = {
  model_status: {
    summary: "Say which models are set, whether their breakers are open, and what today has cost",
    route: "GET /model",
    scope: "read",
    input: z.strictObject({}),
    output: modelStatus,
  },
  model_call_list: {
    summary: "List the calls to a model, newest first",
    route: "GET /model/calls",
    scope: "admin",
    input: z.strictObject(filters),
    output: pageOf(modelCall),
  },
  decision_list: {
    summary: "List what the agents decided and why, newest first",
    route: "GET /decisions",
    scope: "admin",
    input: z.strictObject({ ...filters, task: taskId.optional() }),
    output: pageOf(decision),
  },
} satisfies Record<string, Contract>;
