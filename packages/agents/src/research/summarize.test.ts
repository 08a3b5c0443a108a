import { expect, test } from "vitest";
import { briefOf, CAUSE, evidenceOf, toolsOf } from "./inquiry.fixture.ts";
import { citedIn, countWords } from "./markdown.ts";
import { summarize } from "./summarize.ts";

test.each([50, 120, 300])("an extractive report is labelled, cited and under %d words", async (words) => {
  const evidence = evidenceOf(...Array.from({ length: 8 }, () => `${CAUSE} `.repeat(6)));
  const { text } = (await summarize({ brief: briefOf(undefined, { words }), evidence }, toolsOf())).adds.draft;
  expect(countWords(text)).toBeLessThan(words);
  expect(text).toMatch(/^\*Extractive report.*\[1\].*\nKey uncertainty: Only one source says so\.$/s);
});

test("a source's Markdown stays text, and cannot pose as a citation", async () => {
  const evidence = evidenceOf("See ![x](https://example.com/x.png) <img src=x> [7] DB_POOL_MAX\n# now");
  const { text } = (await summarize({ brief: briefOf(), evidence }, toolsOf())).adds.draft;
  expect(text).toContain(String.raw`!\[x\](https://example.com/x.png) \<img src=x> \[7\] DB_POOL_MAX # now`);
  expect(citedIn(text)).toEqual([1]);
});

test("a model's summary marks what is unsourced and ends with one key uncertainty", async () => {
  const evidence = { ...evidenceOf(CAUSE, CAUSE), unsourced: ["Logs fill disks."] };
  const reply = {
    summary: "It was full [1, 2].\n\n**Key uncertainty**: this.",
    key_uncertainty: "Key uncertainty: that.",
  };
  const { text } = (await summarize({ brief: briefOf(), evidence }, toolsOf({ summarize: reply }))).adds.draft;
  expect(text.split("\n\n")).toEqual([
    "It was full [1][2].",
    "Unsourced, from the model's own knowledge: Logs fill disks.",
    "Key uncertainty: that.",
  ]);
});
