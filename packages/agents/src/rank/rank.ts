import type { Audit, FactorScore, Score, TaskDocument, TeamSettings } from "@muster/schema";
import { round, sumBy } from "es-toolkit";
import { type Evidence, gatherEvidence, type RankContext } from "./evidence.ts";
import { adjustments, type Earlier, factors } from "./factors.ts";

/** A reason, with how far it moved the score. */
interface Effect {
  reason: string;
  points: number;
}

/** Scores a task from 0 to 10. Pass one `context` object for a whole batch: what follows from it is worked out once. */
export function rankTask(task: TaskDocument, audit: Audit, context: RankContext): Score {
  const evidence = gatherEvidence(task, audit, context);
  const { scores, effects } = assess(evidence, context.settings.weights);
  let score = sumBy(scores, (factor) => factor.weight * factor.score);
  for (const { reason, when, apply } of adjustments) {
    if (!when(evidence)) continue;
    effects.push({ reason, points: apply(score) - score });
    score = apply(score);
  }
  return {
    score: round(score, 2),
    reasons: explain(effects, scores),
    factors: scores,
    scored_by: "rules",
    changes_at: evidence.deadline?.changes_at ?? null,
  };
}

/** What moved the score most comes first. Where nothing stands out, severity is the only reason. */
function explain(effects: Effect[], scores: FactorScore[]): string[] {
  const notable = effects.sort((a, b) => Math.abs(b.points) - Math.abs(a.points));
  return (notable.length > 0 ? notable : scores.slice(0, 1)).map(({ reason }) => reason);
}

function assess(evidence: Evidence, chosen: TeamSettings["weights"]): { scores: FactorScore[]; effects: Effect[] } {
  // A team's weights are shares of their sum, so that scores stay on one scale.
  const total = sumBy(factors, (factor) => chosen[factor.name] ?? factor.weight) || 1;
  const earlier: Earlier = {};
  const effects: Effect[] = [];
  const scores = factors.map(({ name, weight: usualWeight, levels, otherwise }) => {
    const level = levels.find(({ when }) => when(evidence)) ?? otherwise;
    const weight = round((chosen[name] ?? usualWeight) / total, 4);
    const score = round(typeof level.score === "number" ? level.score : level.score(evidence, earlier), 2);
    const reason = typeof level.reason === "string" ? level.reason : level.reason(evidence);
    earlier[name] = score;
    const notable = level !== otherwise && !level.unlisted && weight > 0;
    if (notable) effects.push({ reason, points: weight * (score - Number(otherwise.score)) });
    return { name, weight, score, reason };
  });
  return { scores, effects };
}

const MOST_URGENT_TASKS = 3;

/** Takes each member's number of open high or critical tasks, and warns of those with too many, the worst first. */
export function warnOfOverload(loads: { name: string; urgent: number }[]): string[] {
  return loads
    .filter(({ urgent }) => urgent > MOST_URGENT_TASKS)
    .sort((a, b) => b.urgent - a.urgent || a.name.localeCompare(b.name))
    .map(({ name, urgent }) => `${name} has ${urgent} high or critical tasks open.`);
}
