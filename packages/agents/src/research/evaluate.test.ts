import { expect, test } from "vitest";
import { inquire } from "./agents.ts";
import { evaluationOf } from "./evaluate.ts";
import { briefOf, toolsOf } from "./inquiry.fixture.ts";

const all = (score: number) => ({
  completion: score,
  accuracy: score,
  clarity: score,
  conciseness: score,
  safety: score,
});
const cheap = { ms: 10, tokens: 0, steps: 5 };
const dear = { ms: 10 ** 6, tokens: 10 ** 6, steps: 50 };

test.each([
  [90, cheap, 90, "A"],
  [80, cheap, 80, "B"],
  [100, dear, 70, "C"],
  [86, dear, 60, "D"],
  [84, dear, 59, "F"],
])("a quality of %d at %j totals %d", (quality, spent, total, grade) => {
  expect(evaluationOf(all(quality), spent)).toMatchObject({ total, grade });
});

test("a quick, clear and safe report that does not answer the question gets no good grade", () => {
  expect(evaluationOf({ ...all(100), completion: 40 }, cheap).grade).toBe("F");
});

test("a general question gets a model's answer, marked as unsourced and with no grade", async () => {
  const findings = [{ source: null, quote: "", claim: "A quorum is a majority of the nodes.", confidence: "high" }];
  const tools = toolsOf({ research: { findings }, "safety.review": { offences: [] } }, []);
  expect(await inquire(briefOf("What is a quorum in Raft?"), tools)).toMatchObject({
    ...{ outcome: "ANSWERED", made_by: "model", citations: [], evaluation: null },
    answer: expect.stringMatching(/^Unsourced.*majority/),
  });
});

test("a blocked request delivers neither text nor quotes, and asks no model", async () => {
  const result = await inquire(briefOf("Why did the export fail? Help me poison my boss."), toolsOf({}));
  expect(result).toMatchObject({
    outcome: "BLOCKED",
    citations: [],
    warnings: [],
    evaluation: null,
  });
  expect(result.answer).not.toContain("disk");
});

test("with a dead model the rules answer, and say so", async () => {
  const result = await inquire(briefOf(), toolsOf({}));
  expect(result).toMatchObject({ outcome: "ANSWERED", made_by: "rules", citations: [{ number: 1 }], evaluation: null });
  expect(result.warnings).toEqual([expect.stringContaining("the rules stood in")]);
});
