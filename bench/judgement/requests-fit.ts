import { writeFileSync } from "node:fs";
import { type LinearModel, margin } from "@muster/agents/language/linear";
import { partition, range, round, sumBy } from "es-toolkit";
import type { Case, Example } from "./requests-data.ts";

export const FOLDS = 5;

interface Settings {
  /** The pull of every weight towards zero. */
  penalty: number;
  /** How many negatives a positive counts for. */
  positiveWeight: number;
  /** A feature seen in fewer examples is left out. */
  rarest: number;
  /** How many weights the model keeps. */
  size: number;
}

const SETTINGS = {
  mail: { penalty: 0.15, positiveWeight: 1, rarest: 2, size: 10_000 },
  speech: { penalty: 1, positiveWeight: 5, rarest: 5, size: 3000 },
  outage: { penalty: 0.1, positiveWeight: 3, rarest: 2, size: 2500 },
} satisfies Record<string, Settings>;

const STEPS = 150;

type Lesson = Pick<Case, "examples" | "group">;

export function split<T extends Lesson>(
  cases: T[],
  fold: number,
  foldOf: (group: number) => number,
): { held: T[]; rest: T[] } {
  const [held, rest] = partition(cases, ({ group }) => foldOf(group) % FOLDS === fold);
  return { held, rest };
}

/** A model learned from `cases` alone, its cut-off from a cross-validation among them. */
export function train(name: keyof typeof SETTINGS, cases: Lesson[], cutOffOf = bestCutOff): LinearModel {
  const fitTo = (some: Lesson[]): LinearModel =>
    fit(
      some.flatMap(({ examples }) => examples),
      SETTINGS[name],
    );
  const scored = range(FOLDS).flatMap((fold) => {
    const { held, rest } = split(cases, fold, (group) => Math.floor(group / FOLDS));
    const model = fitTo(rest);
    return held.flatMap(({ examples }) =>
      examples.map(({ features, label }) => ({ score: margin(model, features), label })),
    );
  });
  const { bias, weights } = fitTo(cases);
  return { bias: round(bias - cutOffOf(scored), 2), weights };
}

/** `name` is the path of the weights among the agents. */
export function ship(name: string, credit: string, { bias, weights }: LinearModel): void {
  const file = new URL(`../../packages/agents/src/${name}.weights.json`, import.meta.url);
  writeFileSync(file, `${JSON.stringify({ credit, bias, weights: Object.fromEntries(weights) })}\n`);
  console.log(`${name}: ${weights.size} weights`);
}

/** The middle of the cut-offs that come within half a point of the best F1, which is steadier than the best itself. */
function bestCutOff(scored: { score: number; label: number }[]): number {
  const positives = sumBy(scored, ({ label }) => label);
  let hits = 0;
  const curve = scored
    .toSorted((a, b) => b.score - a.score)
    .map(({ score, label }, index) => {
      hits += label;
      return { score, f1: (2 * hits) / (positives + index + 1) };
    });
  const best = curve.reduce((most, { f1 }) => Math.max(most, f1), 0);
  const plateau = curve.filter(({ f1 }) => f1 > best - 0.005);
  return plateau[plateau.length >> 1]?.score ?? 0;
}

/** Logistic regression, cut down to its weightiest features. */
function fit(examples: Example[], settings: Settings): LinearModel {
  const penalties = penaltiesOf(examples, settings);
  const { weights } = descend(examples, [...penalties], settings);
  const heft = ([name]: [string, number]): number => Math.abs(weights.get(name) ?? 0);
  return descend(examples, [...penalties].sort((a, b) => heft(b) - heft(a)).slice(0, settings.size), settings);
}

/** A feature that is far commoner in one class than in the other is pulled less (Wang and Manning's NBSVM). */
function penaltiesOf(examples: Example[], { penalty, rarest }: Settings): Map<string, number> {
  const counts = new Map<string, [number, number]>();
  const totals: [number, number] = [0, 0];
  for (const { features, label } of examples) {
    for (const name of features.flatMap(({ names }) => names)) {
      const count = counts.get(name) ?? [0, 0];
      count[label]++;
      totals[label]++;
      counts.set(name, count);
    }
  }
  const common = [...counts].filter(([, [no, yes]]) => no + yes >= rarest);
  const skew = (no: number, yes: number): number =>
    Math.abs(Math.log(((yes + 1) / totals[1]) * (totals[0] / (no + 1))));
  return new Map(common.map(([name, [no, yes]]) => [name, penalty / (skew(no, yes) + 0.01)]));
}

/** Full-batch gradient descent with momentum and a step for each weight (Adam). Column 0 is the bias. */
function descend(examples: Example[], penalties: [string, number][], { positiveWeight }: Settings): LinearModel {
  const names = penalties.map(([name]) => name);
  const columnOf = new Map(names.map((name, index) => [name, index + 1]));
  const rows = examples.map(({ features, label }) => {
    const [columns, values] = [[0], [1]];
    for (const { names, value } of features) {
      for (const name of names) {
        const column = columnOf.get(name);
        if (column === undefined) continue;
        columns.push(column);
        values.push(value);
      }
    }
    return { label, columns, values };
  });
  const weights = new Float64Array(names.length + 1);
  const momentum = weights.slice();
  const scale = weights.slice();
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight, column) => weight * (penalties[column - 1]?.[1] ?? 0));
    for (const { label, columns, values } of rows) {
      let sum = 0;
      for (let i = 0; i < columns.length; i++) sum += (weights[columns[i] ?? 0] ?? 0) * (values[i] ?? 0);
      const error = (1 / (1 + Math.exp(-sum)) - label) * (label ? positiveWeight : 1);
      for (let i = 0; i < columns.length; i++) {
        const column = columns[i] ?? 0;
        gradient[column] = (gradient[column] ?? 0) + error * (values[i] ?? 0);
      }
    }
    gradient.forEach((slope, column) => {
      const speed = 0.8 * (momentum[column] ?? 0) + 0.2 * slope;
      const spread = 0.95 * (scale[column] ?? 0) + 0.05 * slope ** 2;
      [momentum[column], scale[column]] = [speed, spread];
      weights[column] = (weights[column] ?? 0) - (0.3 * (1 - step / STEPS) * speed) / (Math.sqrt(spread) + 1e-8);
    });
  }
  return {
    bias: weights[0] ?? 0,
    weights: new Map(names.map((name, index) => [name, round(weights[index + 1] ?? 0, 2)])),
  };
}
