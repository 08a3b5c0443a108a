import { confidences } from "@muster/schema";
import { z } from "zod";
import type { Prompt } from "../../model/prompt.ts";
import type { Inquiry, ResearchSource } from "../inquiry.ts";

/** The parts of a source that a model reads. */
export interface Excerpt {
  source: ResearchSource;
  text: string;
}

const finding = z.object({
  source: z.int().nullable(),
  quote: z.string(),
  claim: z.string(),
  confidence: z.enum(confidences),
});
export type ProposedFinding = z.infer<typeof finding>;

export const researchPrompt: Prompt<
  Pick<Inquiry, "brief" | "outline"> & { excerpts: Excerpt[] },
  { findings: ProposedFinding[] }
> = {
  name: "research",
  version: 1,
  tier: "reasoning",
  instructions:
    "You gather evidence for a question from a team's numbered sources. Give up to 8 findings, the most telling " +
    "first. Each has its source's number, a quote copied letter for letter from that source's text, the claim that " +
    "the quote supports, and a confidence. For something that you merely know, give null as the source and an empty " +
    "quote. If the sources do not bear on the question, give no findings.",
  data: ({ brief: { question, background }, outline: { steps }, excerpts }) => ({
    question,
    background,
    steps,
    sources: excerpts.map(({ source: { origin, standing }, text }, index) => ({
      number: index + 1,
      author: origin.author,
      at: origin.at,
      task: standing,
      text,
    })),
  }),
  reply: z.object({ findings: z.array(finding) }),
};
