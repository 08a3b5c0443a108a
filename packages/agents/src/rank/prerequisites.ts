import { type Score, taskKey } from "@muster/schema";
import { groupBy } from "es-toolkit";

/**
 * Raises each prerequisite to the score of the best open task that waits for it, directly or through others.
 * In an edge, `task` waits for `other`. `outside` has the final scores of waiting tasks that are not in `scores`.
 */
export function liftPrerequisites(
  scores: Map<number, Score>,
  edges: { task: number; other: number }[],
  outside: Map<number, number>,
): Map<number, Score> {
  const lifted = new Map(scores);
  const edgesFrom = groupBy(edges, (edge) => edge.task);
  // Best first, so that a task is lifted once at most, and a cycle ends.
  const dependents = Object.keys(edgesFrom)
    .map(Number)
    .map((id) => ({ id, score: scores.get(id)?.score ?? outside.get(id) ?? 0 }))
    .sort((a, b) => b.score - a.score);

  for (const { id, score } of dependents) {
    const waiting = [id];
    for (const task of waiting) {
      for (const { other } of edgesFrom[task] ?? []) {
        const own = lifted.get(other);
        if (!own || own.score >= score) continue;
        lifted.set(other, { ...own, score, reasons: [`${taskKey(task)} waits for it`, ...own.reasons] });
        waiting.push(other);
      }
    }
  }
  return lifted;
}
