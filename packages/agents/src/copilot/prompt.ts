import { localDate, statuses, taskTypes, urgencies, weekdays } from "@muster/schema";
import { tallyFields, taskOrders } from "@muster/schema/question";
import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";
import type { StoreReader } from "./reader.ts";

const toolCall = z.object({
  tool: z.enum(["list", "tally", "task", "next", "plan", "search"]),
  input: z.string(),
  option: z.string().nullable(),
});
export type ToolCall = z.infer<typeof toolCall>;

export interface CopilotInput {
  question: string;
  history: string[];
  reader: Pick<StoreReader, "asker" | "members" | "now" | "zone">;
  results: { call: ToolCall; result: unknown }[];
  mayCall: boolean;
}

const reply = z.object({
  calls: z.array(toolCall),
  answer: z.string(),
  basis: z.enum(["results", "general_knowledge", "unknown"]),
});

const instructions = `You answer a team member's question about their team's work queue and its messages, mail and notes.
To look something up, give up to 4 calls and an empty answer. You are then asked again, with their results.
- list: input is a filter, option an order (${taskOrders.join(", ")}). Gives the count and the first tasks.
- tally: input is a filter, option the field to count by (${tallyFields.join(", ")}).
- task: input is an id such as MU-7. Gives its rank, reasons and description.
- next: the tasks that the asker should take next.
- plan: input is a member's name, option a day. Gives their plan for it.
- search: input is a question. Gives the passages of messages, mail, notes and tickets that may answer it.
A filter is terms that must all hold, with OR, brackets, and - for not. An empty one is all open tasks. Example:
assignee:me label:"CI failed" -type:review due<=friday (urgency:high OR is:overdue) export
status: ${statuses.join(", ")}, closed, any. triage is the inbox. Only open tasks match unless status or closed is named.
urgency: ${urgencies.join(", ")}. type: ${taskTypes.join(", ")}. is: blocked, blocking, overdue, live, needs_info.
assignee, author: a name, me, none. label, source, goal, parent. A bare word is searched for.
due, created, closed take : < <= > >= and a time such as today, friday, 2027-01-08, 7d or "last week".
When you can, or when may_call is false, give no calls and answer briefly in Markdown, naming tasks by their ids.
basis: "results" if the answer rests on them alone. "general_knowledge" if the question is not about this team and you \
answer from what you know. "unknown" if it is about the team and the results do not answer it: never guess.
You can change nothing, so never say that you did.`;

export const copilotPrompt: Prompt<CopilotInput, z.infer<typeof reply>> = {
  name: "copilot",
  version: 2,
  tier: "standard",
  instructions,
  data({ question, history, reader: { asker, members, now, zone }, results, mayCall }) {
    const day = localDate(now, zone);
    const today = `${weekdays[Temporal.PlainDate.from(day).dayOfWeek - 1]} ${day}`;
    return { asker, team: members, today, earlier_questions: history, question, results, may_call: mayCall };
  },
  reply,
};
