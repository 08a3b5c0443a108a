import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";

/** A mail, a message or a part of a meeting. */
export interface Passage {
  kind: string;
  title: string;
  author: string | null;
  text: string;
  /** The quotes of the work that the rules found in it. */
  known: string[];
}

const item = z.object({
  passage: z.int(),
  quote: z.string(),
  role: z.enum(["request", "report"]),
  title: z.string(),
  assignee: z.string().nullable(),
  deadline: z.string().nullable(),
});
export type Extracted = z.infer<typeof item>;

export const extractPrompt: Prompt<Passage[], { items: Extracted[] }> = {
  name: "extract",
  version: 1,
  tier: "standard",
  instructions: `You find work for a software team in its mail, chat and meetings.
List each request, commitment or report of a fault that someone still has to act on. Leave out news, decisions, \
pleasantries and what is done. Work in "known" has been found already: list it only to say who does it or by when.
passage: the number of the passage.
quote: the sentence that holds the work, copied exactly.
role: "report" for a fault, else "request".
title: the work as a short command, in the passage's own words and language.
assignee: who is to do it, as the passage names them, or null.
deadline: the words of the quote that say by when, or null.
If there is no work, the list is empty.`,
  data: (passages) => ({ passages: passages.map((passage, index) => ({ passage: index + 1, ...passage })) }),
  reply: z.object({ items: z.array(item) }),
};
