import { z } from "zod";
import type { Prompt } from "../../model/prompt.ts";
import type { Brief } from "../inquiry.ts";

const reply = z.object({ steps: z.array(z.string()), keywords: z.array(z.string()), confidence: z.number() });

export const outlinePrompt: Prompt<Brief, z.infer<typeof reply>> = {
  name: "outline",
  version: 1,
  tier: "reasoning",
  instructions:
    "You plan how to answer a question from a software team's issues, alerts, mail, chat and notes. " +
    "Give 3 to 7 short steps, up to 8 single words that those sources might use for the subject, " +
    "and your confidence in the outline from 0 to 100.",
  data: ({ question, background }) => ({ question, background }),
  reply,
};
