import { type FactorName, type TaskType, taskKey, type Urgency } from "@muster/schema";
import { clamp } from "es-toolkit";
import { isFiller, isNonProduction, titleLength } from "../language/cues.ts";
import { affirms, mentions } from "../language/pattern.ts";
import {
  type Evidence,
  FAILING,
  LIVE_SYSTEM,
  ROUTINE_REPORTING,
  SERVER_ERRORS,
  STUCK,
  USER_JOURNEY,
  USERS_AFFECTED,
} from "./evidence.ts";

/** The scores of the factors further up the table. */
export type Earlier = Partial<Record<FactorName, number>>;

type Condition = (evidence: Evidence) => boolean;

interface Level {
  score: number | ((evidence: Evidence, earlier: Earlier) => number);
  reason: string | ((evidence: Evidence) => string);
  /** Left out of a task's reasons. */
  unlisted?: boolean;
}

interface Factor {
  name: FactorName;
  weight: number;
  /** The first that holds counts, and is given as a reason. */
  levels: (Level & { when: Condition })[];
  otherwise: Level;
}

const says =
  (cue: RegExp): Condition =>
  ({ text }) =>
    affirms(text, cue);
const urgencyIs =
  (urgency: Urgency): Condition =>
  ({ task }) =>
    task.urgency === urgency;
const typeIs =
  (type: TaskType): Condition =>
  ({ task }) =>
    task.type === type && task.urgency !== "low";
const dueWithin =
  (days: number): Condition =>
  ({ deadline }) =>
    deadline !== null && deadline.days <= days;

function breaksUserJourney({ task: { type, urgency, title } }: Evidence): boolean {
  const isFault = (type === "bug" || type === "incident") && urgency !== "low";
  return isFault && mentions(title, USER_JOURNEY) && affirms(title, FAILING) && !isNonProduction(title);
}

const MEDIUM = 5.4;

export const factors: readonly Factor[] = [
  {
    name: "severity",
    weight: 0.24,
    levels: [
      { score: 9.6, reason: "critical", when: urgencyIs("critical") },
      { score: 8.8, reason: "security", when: typeIs("security") },
      { score: 8.8, reason: "incident", when: typeIs("incident") },
      { score: 8.2, reason: "high urgency", when: urgencyIs("high") },
      { score: 2.8, reason: "low urgency", when: urgencyIs("low") },
      {
        // Words order the tasks of medium urgency, but never carry one as far as low or high.
        score: ({ harm }) => clamp(MEDIUM + harm().points, 3.4, 7.8),
        reason: ({ harm }) => harm().reason,
        when: ({ harm }) => harm().points !== 0,
      },
    ],
    otherwise: { score: MEDIUM, reason: "medium urgency" },
  },
  {
    name: "production_risk",
    weight: 0.18,
    levels: [
      { score: 9.8, reason: "outage", when: ({ isOutage }) => isOutage },
      { score: 9.8, reason: "server errors", when: says(SERVER_ERRORS) },
      { score: 8.4, reason: "in production or staging", when: says(LIVE_SYSTEM) },
    ],
    otherwise: { score: 4, reason: "no live system named" },
  },
  {
    name: "customer_impact",
    weight: 0.16,
    levels: [
      {
        score: 9.5,
        reason: ({ keyCustomer }) => `key customer ${keyCustomer}`,
        when: ({ keyCustomer }) => keyCustomer !== null,
      },
      { score: 8.2, reason: "users affected", when: says(USERS_AFFECTED) },
      { score: 8.2, reason: "fails where users sign in or pay", when: breaksUserJourney },
      { score: 8.2, reason: "users affected", when: ({ isOutage }) => isOutage },
    ],
    otherwise: { score: 3.8, reason: "no affected users named" },
  },
  {
    name: "deadline",
    weight: 0.12,
    levels: [
      { score: 4, reason: "overdue by a week or more", when: dueWithin(-7) },
      { score: 9.6, reason: "overdue", when: dueWithin(-1) },
      { score: 9.6, reason: "due today", when: dueWithin(0) },
      { score: 8.8, reason: "due tomorrow", when: dueWithin(1) },
      { score: 7.5, reason: "due within a week", when: dueWithin(7) },
    ],
    otherwise: { score: 4, reason: "not due within a week" },
  },
  {
    name: "blocking",
    weight: 0.1,
    levels: [
      { score: 9.2, reason: ({ task }) => `blocks ${listed(task.blocks)}`, when: ({ task }) => task.blocks.length > 0 },
      // The adjustment that this earns says so already.
      { score: 9.2, reason: "blocks other work", when: ({ saysItBlocks }) => saysItBlocks, unlisted: true },
      { score: 7.8, reason: "stuck, expired or short of credentials", when: says(STUCK) },
    ],
    otherwise: { score: 3, reason: "blocks nothing" },
  },
  {
    name: "business_impact",
    weight: 0.1,
    levels: [],
    otherwise: {
      score: (_, { customer_impact = 0, production_risk = 0 }) =>
        0.95 * Math.max(customer_impact, production_risk) + 0.4,
      reason: "follows customer impact and production risk",
    },
  },
  {
    name: "quality",
    weight: 0.1,
    levels: [],
    otherwise: { score: ({ audit }) => audit.score / 10, reason: ({ audit }) => `audit score of ${audit.score}` },
  },
];

function listed(tasks: number[]): string {
  return tasks.length > 2 ? `${tasks.length} tasks` : tasks.map(taskKey).join(" and ");
}

interface Adjustment {
  reason: string;
  when: Condition;
  apply: (score: number) => number;
}

/** Applied in this order to the weighted sum of the factors. */
export const adjustments: readonly Adjustment[] = [
  {
    reason: "vague title (×0.55)",
    when: ({ task }) => task.urgency !== "critical" && (titleLength(task.title) < 12 || isFiller(task.title)),
    apply: (score) => score * 0.55,
  },
  {
    // "The weekly report job crashes" is a fault, not routine reporting.
    reason: "routine reporting (×0.72)",
    when: ({ task, harm }) =>
      task.urgency !== "critical" &&
      task.type !== "incident" &&
      mentions(task.title, ROUTINE_REPORTING) &&
      harm().points <= 0,
    apply: (score) => score * 0.72,
  },
  {
    reason: "blocks other work (+2)",
    when: ({ saysItBlocks }) => saysItBlocks,
    apply: (score) => Math.min(10, score + 2),
  },
];
