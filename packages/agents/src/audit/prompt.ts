import type { TaskDocument } from "@muster/schema";
import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";
import { briefOf } from "../task-text.ts";

/** Severity and owner are facts, and so no matter for a model. */
const scores = z.object({ title: z.int(), steps: z.int(), logs: z.int(), environment: z.int(), expected: z.int() });
const item = z.object({ id: z.string(), scores, questions: z.array(z.string()) });
export type AuditOpinion = Omit<z.infer<typeof item>, "id">;

export const auditPrompt: Prompt<TaskDocument[], { items: z.infer<typeof item>[] }> = {
  name: "audit",
  version: 1,
  tier: "standard",
  instructions: `You judge whether an engineer could start on each critical task as it is written.
For each task give its id, and score from 0 (absent) to 100 (complete) how well it gives: a clear title, the steps or \
symptoms, error logs, the environment, and the expected behaviour.
Then ask its reporter at most three short questions that are particular to this task and that its text does not answer.`,
  data: (tasks) => ({ tasks: tasks.map(briefOf) }),
  reply: z.object({ items: z.array(item) }),
};
