import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { taskTypes } from "@muster/schema";
import { intents, questionTags, questionTerms } from "@muster/schema/question";
import { expect, test } from "vitest";
import { z } from "zod";

const words = z.tuple([z.int().min(-1), z.int().min(0), z.int().min(1)]);
const passage = z.tuple([z.int().min(0), z.int().min(0), z.int().min(1)]);
const findings = z.array(
  z.strictObject({
    problem: z.string().min(1),
    title: z.string().min(1).optional(),
    type: z.enum(taskTypes).optional(),
    phrase: words.optional(),
    topic: words.optional(),
    state: z.enum(["open", "done"]),
    level: z.enum(["live", "high", "normal", "low"]),
    evidence: z.array(passage).min(1),
    about: z.array(z.int().min(0)).optional(),
    settled: passage.optional(),
    owner: passage.optional(),
    due: passage.optional(),
  }),
);
const kind = z.enum(["chat", "mail", "notes", "transcript", "issue", "alert"]);

test.each([
  [
    "written",
    z.strictObject({ kind, title: z.string(), messages: z.array(z.tuple([z.string(), z.string()])), findings }),
  ],
  ["labels", z.strictObject({ corpus: z.string(), messages: z.array(z.string()), findings })],
])("each conversation in train/data/%s has the documented form, and its passages lie within it", (folder, shape) => {
  const files = globSync(join(import.meta.dirname, "../train/data", folder, "*.jsonl"));
  const lines = files.flatMap((file) => readFileSync(file, "utf8").trimEnd().split("\n"));
  expect(lines.length).toBeGreaterThan(0);
  for (const { messages, findings } of lines.map((line) => shape.parse(JSON.parse(line)))) {
    const passages = findings.flatMap(({ evidence, settled, owner, due }) => [...evidence, settled, owner, due]);
    const lengthOf = (message) => (typeof message === "string" ? Infinity : [...(message?.[1] ?? "")].length);
    expect(passages.filter((at) => at && (at[1] >= at[2] || at[2] > lengthOf(messages[at[0]])))).toEqual([]);
  }
});

test("each question in train/data/questions has a known intent, and known terms and tags", () => {
  const files = globSync(join(import.meta.dirname, "../train/data/questions/*.txt"));
  const lines = files.flatMap((file) => readFileSync(file, "utf8").trimEnd().split("\n"));
  const isWellFormed = (line: string) => {
    const [intent, ...terms] = line.split(" => ")[1]?.split(" ") ?? [];
    const tags = [...line.matchAll(/\[-?([^|\]]+)\|/g)].map(([, tag]) => tag);
    const known = [...questionTerms, ...questionTags];
    return intents.includes(intent) && [...terms, ...tags].every((name) => known.includes(name.replace(/^-/, "")));
  };
  expect(lines.length).toBeGreaterThan(0);
  expect(lines.filter((line) => !isWellFormed(line))).toEqual([]);
});
