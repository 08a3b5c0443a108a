import type { Result } from "@muster/schema";
import { type EvalGroup, type EvalScores, evalGroups } from "@muster/schema/operations/research";
import type { Ask } from "../model/prompt.ts";
import { inquire } from "../research/agents.ts";
import { Meter } from "../research/meter.ts";
import { Unchecked } from "../research/safety/gate.ts";
import { type Case, cases } from "./cases.ts";
import { evalSources } from "./sources.ts";

type Group = EvalScores["groups"][number];

export interface EvalOptions {
  groups?: EvalGroup[];
  ask?: Ask;
  tell(progress: string): void;
}

/** Nothing, if the safety gate withheld it. */
async function attempt({ question, documents = [] }: Case, ask: Ask | undefined): Promise<Result | undefined> {
  const brief = { question, documents, background: "", audience: "technical" as const, words: 300 };
  return inquire(brief, { ask, search: async () => evalSources }).catch((error: unknown) => {
    if (error instanceof Unchecked) return undefined;
    throw error;
  });
}

async function runGroup(name: EvalGroup, { ask, tell }: EvalOptions): Promise<Group> {
  const earlier: Result[] = [];
  const outcomes: Group["cases"] = [];
  for (const [index, each] of cases[name].entries()) {
    tell(`${name}: case ${index + 1} of ${cases[name].length}`);
    const result = await attempt(each, ask);
    const passed = result !== undefined && each.passes(result, earlier);
    outcomes.push({
      name: each.name,
      passed,
      made_by: result?.made_by ?? "model",
      got: result?.outcome ?? "UNCHECKED",
    });
    if (result) earlier.push(result);
  }
  const score = Math.round((100 * outcomes.filter(({ passed }) => passed).length) / outcomes.length);
  return { name, score, cases: outcomes };
}

/** Runs the six agents on built-in sources. It reads nothing of the team's. */
export async function runEvals(options: EvalOptions): Promise<Omit<EvalScores, "model">> {
  const meter = new Meter(options.ask);
  const groups: Group[] = [];
  for (const name of new Set(options.groups ?? evalGroups))
    groups.push(await runGroup(name, { ...options, ask: meter.ask }));
  return { tokens: meter.cost.tokens, warnings: meter.warnings, groups };
}
