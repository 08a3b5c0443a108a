import { expect, test } from "vitest";
import { briefOf, toolsOf } from "./inquiry.fixture.ts";
import { outline } from "./outline.ts";

const outlined = (steps: string[], confidence: number) =>
  outline({ brief: briefOf() }, toolsOf({ outline: { steps, keywords: [], confidence } }));

test("a model's outline is kept to seven steps", async () => {
  expect(await outlined([..."abcdefghi"], 50)).toMatchObject({
    by: "model",
    adds: { outline: { steps: [..."abcdefg"] } },
  });
});

test.each([
  [[..."abc"], 49],
  [[..."abc"], 400],
  [[..."abb"], 90],
])("the steps %j at a confidence of %d give way to the plain outline", async (steps, confidence) => {
  const { by, adds } = await outlined(steps, confidence);
  expect([by, adds.outline.steps[0]]).toEqual(["rules", "Search the sources for: export fail"]);
});
