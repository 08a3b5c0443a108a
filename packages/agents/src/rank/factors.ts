import type { Audit, Dossier, FactorName, TaskType, Urgency } from "@muster/schema";
import { affirms } from "../language/affirms.ts";
import { OUTAGE } from "../language/cues.ts";
import { LIVE_SYSTEM, SERVER_ERRORS, STUCK, USERS_AFFECTED } from "./cues.ts";

export interface Evidence {
  task: Dossier;
  audit: Audit;
  /** The title and as much of the text as is read. */
  text: string;
  daysLeft: number | null;
  keyCustomer: string | null;
  saysItBlocks: boolean;
}

export interface Mark {
  score: number;
  reason: string;
}

interface Level extends Mark {
  when: (evidence: Evidence) => boolean;
}

export interface Factor {
  name: FactorName;
  weight: number;
  /** The score of a task about which there is nothing to say. A factor without one is never given as a reason. */
  usual?: number;
  /** `earlier` has the scores of the factors above this one. */
  assess: (evidence: Evidence, earlier: Partial<Record<FactorName, number>>) => Mark;
}

function firstOf(levels: Level[], otherwise: Mark): Pick<Factor, "usual" | "assess"> {
  return { usual: otherwise.score, assess: (evidence) => levels.find(({ when }) => when(evidence)) ?? otherwise };
}

const says =
  (cue: RegExp): Level["when"] =>
  ({ text }) =>
    affirms(text, cue);
const urgencyIs =
  (urgency: Urgency): Level["when"] =>
  ({ task }) =>
    task.urgency === urgency;
const typeIs =
  (type: TaskType): Level["when"] =>
  ({ task }) =>
    task.type === type;
const dueWithin =
  (days: number): Level["when"] =>
  ({ daysLeft }) =>
    daysLeft !== null && daysLeft <= days;

export const factors: readonly Factor[] = [
  {
    name: "severity",
    weight: 0.24,
    ...firstOf(
      [
        { score: 9.6, reason: "critical", when: urgencyIs("critical") },
        { score: 8.8, reason: "security", when: typeIs("security") },
        { score: 8.8, reason: "incident", when: typeIs("incident") },
        { score: 8.2, reason: "high urgency", when: urgencyIs("high") },
        { score: 2.8, reason: "low urgency", when: urgencyIs("low") },
      ],
      { score: 5.4, reason: "medium urgency" },
    ),
  },
  {
    name: "production_risk",
    weight: 0.18,
    ...firstOf(
      [
        { score: 9.8, reason: "outage", when: says(OUTAGE) },
        { score: 9.8, reason: "server errors", when: says(SERVER_ERRORS) },
        { score: 8.4, reason: "production or staging", when: says(LIVE_SYSTEM) },
      ],
      { score: 4, reason: "no risk to production named" },
    ),
  },
  {
    name: "customer_impact",
    weight: 0.16,
    ...firstOf(
      [
        { score: 9.5, reason: "key customer", when: ({ keyCustomer }) => keyCustomer !== null },
        { score: 8.2, reason: "users affected", when: says(USERS_AFFECTED) },
      ],
      { score: 3.8, reason: "no affected users named" },
    ),
  },
  {
    name: "deadline",
    weight: 0.12,
    ...firstOf(
      [
        { score: 4, reason: "overdue by a week or more", when: dueWithin(-7) },
        { score: 9.6, reason: "overdue", when: dueWithin(-1) },
        { score: 9.6, reason: "due today", when: dueWithin(0) },
        { score: 8.8, reason: "due tomorrow", when: dueWithin(1) },
        { score: 7.5, reason: "due within a week", when: dueWithin(7) },
      ],
      { score: 4, reason: "no deadline within a week" },
    ),
  },
  {
    name: "blocking",
    weight: 0.1,
    ...firstOf(
      [
        {
          score: 9.2,
          reason: "blocks other work",
          when: ({ task, saysItBlocks }) => saysItBlocks || task.blocks.length > 0,
        },
        { score: 7.8, reason: "stuck or expired", when: says(STUCK) },
      ],
      { score: 3, reason: "blocks nothing" },
    ),
  },
  {
    name: "business_impact",
    weight: 0.1,
    assess: (_, { customer_impact = 0, production_risk = 0 }) => ({
      score: 0.95 * Math.max(customer_impact, production_risk) + 0.4,
      reason: customer_impact > production_risk ? "follows customer impact" : "follows production risk",
    }),
  },
  {
    name: "quality",
    weight: 0.1,
    assess: ({ audit }) => ({ score: audit.score / 10, reason: `audit score of ${audit.score}` }),
  },
];
