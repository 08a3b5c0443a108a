import type { TaskDocument } from "@muster/schema";
import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";
import { briefOf } from "../task-text.ts";

const item = z.object({ pair: z.int(), reason: z.string(), verdict: z.enum(["different", "unsure", "same"]) });
export type PairVerdict = z.infer<typeof item>;

export const fusePrompt: Prompt<TaskDocument[][], { items: PairVerdict[] }> = {
  name: "fuse",
  version: 1,
  tier: "standard",
  instructions: `You judge whether two tasks of a software team are one piece of work.
For each pair give its number, your reason in one sentence, and a verdict.
"same": finishing one would finish the other.
"different": they are other work, even if they are about the same system, customer or incident.
"unsure": the texts do not settle it. A wrong merge hides work, so prefer this to a guess.`,
  data: (pairs) => ({ pairs: pairs.map((tasks, index) => ({ pair: index + 1, tasks: tasks.map(briefOf) })) }),
  reply: z.object({ items: z.array(item) }),
};
