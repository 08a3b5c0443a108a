import type { ExamResult } from "./model.ts";

// What more than one interface says.
import type { Plan } from "./plan.ts";
import type { Run } from "./run.ts";
import { MORE_COUNTED } from "./vocabulary.ts";

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The ready tasks that a plan did not consider, with some that it did. */
export function moreTasks({ more }: Pick<Plan, "more">, noun: string, others = 0): string {
  return `${more >= MORE_COUNTED ? "at least " : ""}${counted(more + others, noun)}`;
}

export function placeOf({ file, line }: { file: string; line: number | null }): string {
  return line ? `${file}:${line}` : file;
}

/** What a run has done, or "" if that is nothing. */
export function countsInWords({ counts }: Pick<Run, "counts">): string {
  return [
    counts.signals && counted(counts.signals, "signal"),
    counts.duplicates && `${counts.duplicates} already known`,
    counts.created && counted(counts.created, "new task"),
    counts.merged && `${counts.merged} merged`,
    counts.members && counted(counts.members, "member"),
    counts.too_old && `${counts.too_old} too old for a task`,
    counts.rejected && `${counts.rejected} set aside`,
    !counts.signals && counts.scored && `${counted(counts.scored, "task")} scored`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** What a cancelled run has kept and left, or "" for any other. */
export function keptInWords({ counts, left }: Pick<Run, "counts" | "left">): string {
  if (!left) return "";
  const kept = [
    counts.created && counted(counts.created, "new task"),
    counts.merged && `${counts.merged} merged`,
    counts.members && counted(counts.members, "member"),
  ].filter(Boolean);
  const undone = [
    left.signals && `${counted(left.signals, "signal")} not fully triaged`,
    left.deliveries && `${counted(left.deliveries, "part")} of its input unread`,
  ].filter(Boolean);
  return `Kept: ${kept.join(", ") || "no new task"}. Left: ${undone.join(", ") || "nothing"}.`;
}

export const NOTHING_TO_CLAIM =
  "No task is ready for you. An agent is offered only what is assigned to it, was added by a member, or has been given the label agent-ok in Muster.";

/** What a model's test means for the queue. */
export function examSentence(model: string, { passed, points, built_in, most }: ExamResult): string {
  const figures = `${Math.max(0, points)} of ${most} points, and the built-in judge ${built_in}`;
  return passed
    ? `${model} passed its test with ${figures}.`
    : `${model} failed its test with ${figures}. The built-in verdicts stand. Try a stronger model.`;
}

export const NO_WORKER = "No worker is at work, so new signals wait for triage.";
