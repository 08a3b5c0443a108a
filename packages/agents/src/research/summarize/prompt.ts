import type { Audience } from "@muster/schema";
import { z } from "zod";
import type { Prompt } from "../../model/prompt.ts";
import type { Evidence, Inquiry } from "../inquiry.ts";

const READERS: Record<Audience, string> = {
  technical: "an engineer, who wants exact names and figures",
  "non-technical": "someone outside engineering, who wants plain words and the effect on people",
  researcher: "an analyst, who wants the strength of each piece of evidence",
};

/** The findings as every later prompt shows them. */
export function findingsForModel({ findings }: Evidence): object[] {
  return findings.map(({ claim, quote, confidence, standing, origin: { author, at } }, index) => ({
    number: index + 1,
    ...{ claim, quote, confidence, author, at },
    task: standing,
  }));
}

/** A draft that was sent back, and why. */
export interface Revision {
  draft: string;
  objections: string[];
}

const reply = z.object({ summary: z.string(), key_uncertainty: z.string() });

export const summarizePrompt: Prompt<
  Pick<Inquiry, "brief" | "evidence"> & { revision?: Revision },
  z.infer<typeof reply>
> = {
  name: "summarize",
  version: 1,
  tier: "reasoning",
  instructions:
    "You answer a question for the given reader, in Markdown and within the word limit, from numbered findings and " +
    "nothing else. Put the answer first. End each statement with the number of its finding, like [1]. " +
    "Then name in one sentence the most important thing that the findings leave open. " +
    "If there is a revision, write its draft again so that the objections no longer hold.",
  data: ({ brief: { question, audience, words }, evidence, revision }) => ({
    question,
    reader: READERS[audience],
    word_limit: Math.round(words * 0.7),
    findings: findingsForModel(evidence),
    revision,
  }),
  reply,
};
