import { writeFileSync } from "node:fs";
import { type Features, type LinearModel, margin } from "@muster/agents/language/linear";
import { partition, range, round } from "es-toolkit";

export interface Example {
  features: Features;
  label: 0 | 1;
}

const FOLDS = 5;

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

const SETTINGS: Settings = { penalty: 0.1, positiveWeight: 3, rarest: 2, size: 2500 };

const STEPS = 150;

/** A model learned from `examples` alone, its cut-off from a cross-validation among them. */
export function train(
  examples: Example[],
  cutOffOf: (scored: { score: number; label: number }[]) => number,
): LinearModel {
  const scored = range(FOLDS).flatMap((fold) => {
    const [held, rest] = partition(examples, (_, at) => Math.floor(at / FOLDS) % FOLDS === fold);
    const model = fit(rest, SETTINGS);
    return held.map(({ features, label }) => ({ score: margin(model, features), label }));
  });
  const { bias, weights } = fit(examples, SETTINGS);
  return { bias: round(bias - cutOffOf(scored), 2), weights };
}

/** `name` is the path of the weights among the agents. */
export function ship(name: string, credit: string, { bias, weights }: LinearModel): void {
  const file = new URL(`../../packages/agents/src/${name}.weights.json`, import.meta.url);
  writeFileSync(file, `${JSON.stringify({ credit, bias, weights: Object.fromEntries(weights) })}\n`);
  console.log(`${name}: ${weights.size} weights`);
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
