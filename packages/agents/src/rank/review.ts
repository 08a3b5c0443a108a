import { type Score, type TaskDocument, tiers } from "@muster/schema";
import { clamp, round } from "es-toolkit";
import type { Checked } from "../model/prompt.ts";

/** Critical tasks are reviewed whatever their score. */
export const REVIEWED_FROM = 8;
const GREATEST_CHANGE = 1;

export interface RankOpinion {
  change: number;
}

export function checkRankOpinion({ change }: RankOpinion, task: TaskDocument): Checked<RankOpinion> {
  if (Math.abs(change) > GREATEST_CHANGE) return { rejected: `A change of ${change} is out of bounds.` };
  if (change < 0 && task.urgency === "critical") return { rejected: "A model may not lower a critical task." };
  if (change > 0 && task.tier === tiers.live) return { rejected: "Lifting one live incident would sink another." };
  return { accepted: { change } };
}

/** The rules' score with a model's change. The reason is the number: none of the model's words are shown. */
export function withRankOpinion(own: Score, task: TaskDocument, opinion?: RankOpinion | null): Score {
  // It may have become live since.
  if (!opinion || task.tier === tiers.live) return own;
  const score = round(clamp(own.score + opinion.change, 0, 10), 2);
  const moved = round(score - own.score, 2);
  if (moved === 0) return own;
  const reason = moved > 0 ? `raised by a model (+${moved})` : `lowered by a model (${moved})`;
  return { ...own, score, reasons: [...own.reasons, reason], scored_by: "model" };
}
