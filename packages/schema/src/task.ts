import { z } from "zod";
import { type MadeBy, madeBy } from "./model.ts";
import { factorNames } from "./team.ts";
import type { Due, Instant } from "./time.ts";
import {
  type Status,
  signalKinds,
  statuses,
  type TaskKind,
  type TaskType,
  type Tier,
  taskKinds,
  taskTypes,
  type Urgency,
  urgencies,
} from "./vocabulary.ts";

export const goalStatuses = ["active", "paused", "done", "dropped"] as const;
export type GoalStatus = (typeof goalStatuses)[number];

const goalBrief = z.object({ id: z.string(), title: z.string(), why: z.string(), status: z.enum(goalStatuses) });
export type GoalBrief = z.infer<typeof goalBrief>;

export const goal = goalBrief.extend({
  parent: z.string().nullable(),
  open: z.int().describe("Open tasks under it and under its sub-goals"),
  done: z.int(),
});
export type Goal = z.infer<typeof goal>;

export const goalChain = z.array(goalBrief).describe("From the nearest goal up to the widest");

export const taskGoal = z.object({
  goal_chain: goalChain,
  goal_source: z.enum(["direct", "parent", "none"]).describe("Whether the goal is its own or an ancestor's"),
});
export type TaskGoal = z.infer<typeof taskGoal>;

export function goalKey(number: number): string {
  return `G-${number}`;
}

export const audit = z.object({
  score: z.number(),
  verdict: z.enum(["actionable", "needs_info", "blocked"]),
  missing: z.array(z.string()),
  questions: z.array(z.string()),
  dimensions: z.record(z.string(), z.number()),
  made_by: madeBy,
});
export type Audit = z.infer<typeof audit>;

export const factorScore = z.object({
  name: z.enum(factorNames),
  weight: z.number(),
  score: z.number(),
  reason: z.string(),
});
export type FactorScore = z.infer<typeof factorScore>;

export interface Score {
  score: number;
  reasons: string[];
  factors: FactorScore[];
  scored_by: MadeBy;
  /** When the clock will next change the score. */
  changes_at: Instant | null;
}

export interface Similar {
  id: number;
  score: number;
  reason: string;
  /** Close enough to show as a possible duplicate. */
  likely: boolean;
}

type Overridable = "title" | "status" | "kind" | "type" | "urgency" | "assignee" | "due" | "estimate_minutes";

/** What members set by hand. An absent field follows the sources; `null` means "none, whatever they say". */
export interface Overrides extends Partial<Pick<TaskFields, Overridable>> {
  description?: string;
  pinned?: boolean;
  /** True for a label that was added, false for one that was removed. */
  labels?: Record<string, boolean>;
}

/** A pure function of a task's candidates, its overrides and the time. */
export interface TaskFields {
  title: string;
  status: Status;
  kind: TaskKind;
  type: TaskType;
  urgency: Urgency;
  /** A member's name, or the source's own word for someone who is no member. */
  assignee: string | null;
  due: Due | null;
  estimate_minutes: number | null;
  labels: string[];
  hidden: boolean;
  confidence: number;
  tier: Tier;
  /** Why its tracker holds it as blocked. */
  waiting_on: string | null;
  probably_done: boolean;
  /** What a reader should know of its state, such as a source that closed while another is open. */
  notice: string | null;
  opened_at: Instant;
  heard_at: Instant;
  /** When time alone will next change one of these fields. */
  changes_at: Instant | null;
}

/** A task as Audit and Rank read it. */
export interface TaskDocument extends TaskFields {
  id: number;
  /** Its description, its other sources' words and its comments. */
  text: string;
  /** Its open prerequisites. */
  blocked_by: number[];
  /** The open tasks that wait for it. */
  blocks: number[];
}

/** `depends` points at a prerequisite, `episode` at an earlier outbreak; `apart` forbids merging the pair. */
export const linkKinds = ["depends", "related", "episode", "discovered_from", "apart"] as const;

export interface TaskLink {
  task: number;
  other: number;
  kind: (typeof linkKinds)[number];
}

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
