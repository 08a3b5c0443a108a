import { clamp, mapValues, mean } from "es-toolkit";

export function meanOf(scores: Record<string, number>): number {
  return Math.round(mean(Object.values(scores)));
}

/** A model may find faults that the rules miss, but cannot excuse those that they find. */
export function stricterOf<Name extends string>(
  byRules: Record<Name, number>,
  byModel: Record<NoInfer<Name>, number> | undefined,
): Record<Name, number> {
  return mapValues(byRules, (score, name) => Math.round(clamp(byModel?.[name] ?? score, 0, score)));
}
