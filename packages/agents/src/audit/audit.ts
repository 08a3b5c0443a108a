import type { Audit, TaskDocument } from "@muster/schema";
import { meanBy } from "es-toolkit";
import { withoutMiddle } from "../task-text.ts";
import { dimensions } from "./dimensions.ts";
import { questionsFor } from "./questions.ts";

const ACTIONABLE_FROM = 55;

/** Says whether someone could start on the task as it is written, and if not, what to ask. */
export function auditTask(task: TaskDocument): Audit {
  const report = { task, text: `${task.title}\n${task.labels.join(", ")}\n${withoutMiddle(task.text)}` };
  const marks = dimensions
    .filter(({ types }) => types.includes(task.type))
    .map((dimension) => ({
      dimension,
      score: dimension.levels.find(({ when }) => when(report))?.score ?? dimension.otherwise,
    }));
  const score = Math.round(meanBy(marks, (mark) => mark.score));
  const gaps = marks.filter((mark) => mark.score === mark.dimension.otherwise).map((mark) => mark.dimension);
  return {
    score,
    verdict: verdictOf(task, score),
    missing: gaps.map((gap) => gap.lack),
    questions: score < ACTIONABLE_FROM ? questionsFor(report, gaps) : [],
    dimensions: Object.fromEntries(marks.map((mark) => [mark.dimension.name, mark.score])),
    made_by: "rules",
  };
}

export function verdictOf(task: TaskDocument, score: number): Audit["verdict"] {
  if (task.blocked_by.length > 0 || task.waiting_on !== null) return "blocked";
  return score >= ACTIONABLE_FROM ? "actionable" : "needs_info";
}
