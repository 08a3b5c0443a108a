import type { Plan, TaskSummary } from "@muster/schema";
import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";
import type { Excerpt } from "../research/research.ts";
import { withoutOrders } from "../research/safety/screen.ts";
import { timesOf } from "./wording.ts";

export interface CopilotInput {
  question: string;
  history: string[];
  /** The top of the queue. */
  queue: TaskSummary[];
  /** Other tasks that the question names or finds. */
  found: TaskSummary[];
  plan: Plan;
  excerpts: Excerpt[];
}

function taskForModel({ id, title, status, urgency, score, assignee, due, blocked_by, reasons }: TaskSummary): object {
  const why = reasons.slice(0, 2).map(withoutOrders);
  return { id, title: withoutOrders(title), status, urgency, score, assignee, due, blocked_by, why };
}

export const copilotPrompt: Prompt<CopilotInput, { answer: string; task_ids: string[] }> = {
  name: "copilot",
  version: 1,
  tier: "standard",
  instructions:
    "You answer a team member's question about their work, briefly and in Markdown, from the given queue, plan and " +
    "sources and nothing else. Name tasks by their ids, and list the ids that the answer rests on. " +
    "If the data does not answer it, say so. You can change nothing, so never say that you did.",
  data: ({ question, history, queue, found, plan, excerpts }) => ({
    member: plan.member,
    date: plan.date,
    queue: queue.map((task, index) => ({ rank: index + 1, ...taskForModel(task) })),
    other_tasks: found.map(taskForModel),
    plan: plan.slots.map((slot) => `${timesOf(slot, plan.zone)} ${slot.task_id ?? withoutOrders(slot.title)}`),
    sources: excerpts.map(({ source: { origin }, text }) => ({ author: origin.author, task: origin.task_id, text })),
    earlier_questions: history,
    question,
  }),
  reply: z.object({ answer: z.string(), task_ids: z.array(z.string()) }),
};
