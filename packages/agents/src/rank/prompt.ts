import type { TaskDocument } from "@muster/schema";
import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";
import { briefOf } from "../task-text.ts";

const item = z.object({ id: z.string(), reason: z.string(), change: z.number() });

export const rankPrompt: Prompt<(TaskDocument & { score: number })[], { items: z.infer<typeof item>[] }> = {
  name: "rank",
  version: 1,
  tier: "standard",
  instructions: `You review the priority of a software team's most pressing tasks. Rules have scored each from 0 to 10 \
by its keywords.
For each task give its id, your reason in one sentence, and a change to its score from -1 to 1. Raise it if the harm \
to customers, data or money is greater than the score suggests, and lower it if the words overstate it. Most need a \
change of 0.`,
  data: (tasks) => ({ tasks: tasks.map((task) => ({ ...briefOf(task), score: task.score })) }),
  reply: z.object({ items: z.array(item) }),
};
