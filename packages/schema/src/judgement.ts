import { z } from "zod";
import { type MadeBy, madeBy } from "./model.ts";
import { factorNames } from "./team.ts";
import type { Instant } from "./time.ts";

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
