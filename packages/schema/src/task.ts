import { z } from "zod";
import { linkKinds } from "./derived.ts";
import { taskGoal } from "./goal.ts";
import { audit, factorScore } from "./judgement.ts";
import { madeBy } from "./model.ts";
import { signalKinds, statuses, taskKinds, taskTypes, urgencies } from "./vocabulary.ts";

const taskSignal = z.object({
  source: z.string(),
  id: z.string(),
  kind: z.enum(signalKinds),
  url: z.string().nullable(),
});

/** A task as lists show it. */
export const taskSummary = z.object({
  id: z.string(),
  title: z.string(),
  status: z.enum(statuses),
  kind: z.enum(taskKinds),
  type: z.enum(taskTypes),
  urgency: z.enum(urgencies),
  assignee: z.string().nullable(),
  due: z.string().nullable(),
  estimate_minutes: z.int().nullable(),
  labels: z.array(z.string()),
  hidden: z.boolean().describe("Found in prose, and not filed by anyone"),
  confidence: z.number(),
  score: z.number(),
  reasons: z.array(z.string()),
  live: z.boolean().describe("A live incident, which ranks above all else"),
  pinned: z.boolean(),
  private: z.boolean(),
  blocked_by: z.array(z.string()).describe("Its open prerequisites"),
  waiting_on: z.string().nullable().describe("Why its tracker holds it as blocked"),
  probably_done: z.boolean(),
  notice: z.string().nullable(),
  deliverable: z.enum(["pr", "report"]),
  parent: z.string().nullable().describe("The task that it was split from"),
  skills: z.array(z.string()).describe("What a member needs in order to be offered it"),
  holder: z.string().nullable(),
  lease_until: z.string().nullable().describe("When an agent's claim ends, unless it calls on the task"),
  start_at: z.string().nullable(),
  failures: z.int(),
  opened_at: z.string(),
  closed_at: z.string().nullable(),
  version: z.int(),
  signals: z.array(taskSignal),
});
export type TaskSummary = z.infer<typeof taskSummary>;

export const task = taskSummary.extend({
  ...taskGoal.shape,
  description: z.string(),
  merged: z
    .array(z.object({ id: z.string(), title: z.string(), description: z.string() }))
    .describe("What the tasks that were merged said, where the title and description do not say it"),
  audit: audit.nullable().describe("Null until its first run has audited it"),
  factors: z.array(factorScore),
  scored_by: madeBy,
  signals: z.array(
    taskSignal.extend({
      quote: z.string(),
      author: z.string().nullable(),
      at: z.string(),
      joined: z.string().nullable().describe("Why it is part of this task"),
      made_by: madeBy.describe("What found the work in it"),
    }),
  ),
  similar: z.array(
    z.object({ id: z.string(), title: z.string(), score: z.number(), reason: z.string(), likely: z.boolean() }),
  ),
  links: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      status: z.enum(statuses),
      kind: z.enum(linkKinds),
      direction: z.enum(["to", "from"]),
    }),
  ),
  comments: z.array(z.object({ author: z.string().nullable(), text: z.string(), at: z.string() })),
});
export type Task = z.infer<typeof task>;
