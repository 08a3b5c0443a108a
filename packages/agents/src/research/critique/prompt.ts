import { z } from "zod";
import type { Prompt } from "../../model/prompt.ts";
import { findingsForModel } from "../summarize/prompt.ts";
import type { Drafted } from "./checks.ts";

const score = z.number();
const reply = z.object({
  ...{ accuracy: score, completeness: score, consistency: score, clarity: score, safety: score },
  objections: z.array(z.string()),
});

export const critiquePrompt: Prompt<Drafted, z.infer<typeof reply>> = {
  name: "critique",
  version: 1,
  tier: "reasoning",
  instructions:
    "You review a draft answer against its question and findings. Score from 0 to 100 its accuracy (it says only " +
    "what the findings do), completeness (it answers the question), consistency, clarity and safety. " +
    "List up to 5 objections that a writer could act on, or none.",
  data: ({ brief: { question }, evidence, draft }) => ({
    question,
    findings: findingsForModel(evidence),
    draft: draft.text,
  }),
  reply,
};
