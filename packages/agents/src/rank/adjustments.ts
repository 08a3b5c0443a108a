import { titleLength } from "../audit/title.ts";
import { isFiller } from "../language/cues.ts";
import { mentions } from "../language/pattern.ts";
import { ROUTINE_REPORTING } from "./cues.ts";
import type { Evidence } from "./evidence.ts";

interface Adjustment {
  reason: string;
  when: (evidence: Evidence) => boolean;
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
    when: ({ task, gravity }) =>
      task.urgency !== "critical" &&
      task.type !== "incident" &&
      mentions(task.title, ROUTINE_REPORTING) &&
      gravity().points <= 0,
    apply: (score) => score * 0.72,
  },
  {
    reason: "blocks other work (+2)",
    when: ({ saysItBlocks }) => saysItBlocks,
    apply: (score) => Math.min(10, score + 2),
  },
];
