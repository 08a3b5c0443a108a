import type { Audit, Dossier, FactorName, Instant, Score, TeamSettings } from "@muster/schema";
import { round, sumBy } from "es-toolkit";
import { excerpt } from "../audit/excerpt.ts";
import { affirms } from "../language/affirms.ts";
import { BLOCKS_OTHERS } from "./cues.ts";
import { deadlinesAt } from "./deadline.ts";
import { factors } from "./factors.ts";

export interface RankContext {
  now: Instant;
  settings: TeamSettings;
}

export function rankTask(task: Dossier, audit: Audit, context: RankContext): Score {
  const text = `${task.title}\n${excerpt(task.text, 3000)}`;
  const deadline = task.due === null ? null : deadlinesAt(context.now, context.settings.zone)(task.due);
  const evidence = {
    task,
    audit,
    text,
    daysLeft: deadline?.days ?? null,
    keyCustomer: null,
    saysItBlocks: affirms(text, BLOCKS_OTHERS),
  };
  const earlier: Partial<Record<FactorName, number>> = {};
  const scored = factors.map(({ name, weight, assess }) => {
    const { score, reason } = assess(evidence, earlier);
    earlier[name] = score;
    return { name, weight, score, reason };
  });
  return {
    score: round(
      sumBy(scored, ({ weight, score }) => weight * score),
      2,
    ),
    reasons: scored
      .filter(({ score }, at) => at === 0 || score > (factors[at]?.usual ?? 10))
      .map(({ reason }) => reason),
    factors: scored,
    changes_at: deadline?.changes_at ?? null,
  };
}
