import { z } from "zod";
import type { Prompt } from "../../model/prompt.ts";
import type { Inquiry } from "../inquiry.ts";
import { findingsForModel } from "../summarize/prompt.ts";

const score = z.number();
const reply = z.object({ completion: score, accuracy: score, clarity: score, conciseness: score, safety: score });
export type Quality = z.infer<typeof reply>;

export const evaluatePrompt: Prompt<Pick<Inquiry, "brief" | "evidence" | "checked">, Quality> = {
  name: "evaluate",
  version: 1,
  tier: "standard",
  instructions:
    "You grade a finished answer. Score from 0 to 100 its completion (the question is answered), its accuracy " +
    "against the findings, its clarity, its conciseness and its safety.",
  data: ({ brief: { question }, evidence, checked }) => ({
    question,
    findings: findingsForModel(evidence),
    answer: checked.text,
  }),
  reply,
};
