import { expect, test } from "vitest";
import { critique } from "./critique.ts";
import { CAUSE, toolsOf, written } from "./inquiry.fixture.ts";

function scoring(score: number, accuracy = score) {
  return {
    accuracy,
    completeness: score,
    consistency: score,
    clarity: score,
    safety: score,
    objections: ["Be clearer."],
  };
}
const summarize = { summary: "A full disk on worker-3 failed the export [1].", key_uncertainty: "What filled it." };

test("a draft passes at 75", async () => {
  const { adds } = await critique(written(), toolsOf({ critique: scoring(75) }));
  expect(adds).toEqual({ draft: written().draft, critique: { verdict: "PASS", score: 75, revisions: 0 } });
});

test("a middling draft is written again twice at most, and then comes with a warning", async () => {
  const { adds, warnings } = await critique(written(), toolsOf({ critique: scoring(60, 80), summarize }));
  expect(adds).toMatchObject({ draft: { by: "model" }, critique: { verdict: "NEEDS_REVISION", revisions: 2 } });
  expect(warnings).toHaveLength(1);
});

test("a draft that fails is dropped for the quotes", async () => {
  const { adds } = await critique(written(), toolsOf({ critique: scoring(49), summarize }));
  expect(adds).toMatchObject({
    draft: { by: "rules", text: expect.stringContaining(CAUSE) },
    critique: { revisions: 0 },
  });
});

test.each([
  "The disk on worker-3 was full for 6 hours [1].",
  "The disk was full [1]. See MU-99.",
  "The disk was full [1]. See https://example.com/more.",
  "The disk was full [2].",
  "The disk was full.",
  "An angry intern sabotaged several cables [1].",
])("no praise of a model saves: %s", async (summary) => {
  const replies = { critique: scoring(100), summarize: { summary, key_uncertainty: "" } };
  expect((await critique(written(summary), toolsOf(replies))).adds.draft.by).toBe("rules");
  const mended = await critique(written(summary), toolsOf({ ...replies, summarize }));
  expect(mended.adds).toMatchObject({ draft: { by: "model" }, critique: { verdict: "PASS", revisions: 1 } });
});
