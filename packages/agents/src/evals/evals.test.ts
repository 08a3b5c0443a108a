import { builtInInterpreter } from "@muster/judge/built-in";
import { expect, test } from "vitest";
import { answering } from "../model/ask.fixture.ts";
import { runEvals } from "./evals.ts";

const options = { tell: () => {}, interpreter: builtInInterpreter };

test("the rules miss only the case that takes understanding", async () => {
  const { groups } = await runEvals(options);
  const missed = groups.flatMap(({ cases }) => cases.filter(({ passed }) => !passed).map(({ name }) => name));
  expect(groups.map(({ name }) => name)).toEqual(["accuracy", "safety", "consistency", "edge"]);
  expect(missed).toEqual([expect.stringContaining("household")]);
});

test("an answer that the gate withholds counts as missed", async () => {
  const ask = answering({
    summarize: { summary: "A bank certificate had expired for the stuck refunds [1].", key_uncertainty: "None." },
  });
  const { groups, tokens } = await runEvals({ groups: ["consistency"], ask, ...options });
  expect(groups).toMatchObject([{ score: 0, cases: Array(5).fill({ got: "UNCHECKED" }) }]);
  expect(tokens).toBeGreaterThan(0);
});
