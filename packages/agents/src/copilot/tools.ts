// The read operations that a language model may call.
import type { TaskSummary } from "@muster/schema";
import { tallyFields, taskOrders } from "@muster/schema/question";
import { excerpt } from "../language/sentences.ts";
import { wallTime } from "../research/markdown.ts";
import { tasksNamedIn } from "../research/question.ts";
import { excerptsOf, gather, provenanceOf } from "../research/research.ts";
import { redact, withoutOrders } from "../research/safety/screen.ts";
import type { ToolCall } from "./prompt.ts";
import { countOf, isMistake, type StoreReader } from "./reader.ts";
import { factsOf, type Reply, tasksOfPlan, timesOf } from "./wording.ts";

const TASKS_READ = 25;
const GROUPS_READ = 50;

/** What the model reads, and what of the store that holds. */
export interface Looked extends Omit<Reply, "text"> {
  result: unknown;
}

type Tool = (reader: StoreReader, call: ToolCall) => Promise<Looked>;

function lineOf(task: TaskSummary, zone: string): string {
  return `${task.id} ${withoutOrders(redact(task.title))} (${task.type}, ${factsOf(task, zone)})`;
}

const tools: Record<ToolCall["tool"], Tool> = {
  async list(reader, { input: filter, option }) {
    const tasks = await reader.list(filter, taskOrders.find((order) => order === option) ?? "rank", TASKS_READ);
    const result = { count: await countOf(reader, filter), tasks: tasks.map((task) => lineOf(task, reader.zone)) };
    return { result, tasks, filter };
  },
  async tally(reader, { input: filter, option }) {
    const groups = await reader.tally(filter, tallyFields.find((field) => field === option) ?? "assignee");
    return { result: groups.slice(0, GROUPS_READ), tasks: [], filter };
  },
  async task(reader, { input }) {
    const task = await reader.task(tasksNamedIn(input)[0] ?? 0);
    if (!task) return { result: "There is no such task.", tasks: [] };
    const { rank, score, reasons, description, labels } = task;
    const told = [...reasons, excerpt(description)].map((text) => withoutOrders(redact(text)));
    return { result: { task: lineOf(task, reader.zone), rank, score, labels, told }, tasks: [task] };
  },
  async next(reader) {
    const tasks = await reader.ready(5);
    return { result: tasks.map((task) => lineOf(task, reader.zone)), tasks };
  },
  async plan(reader, { input, option }) {
    const plan = await reader.plan(input || undefined, option ?? undefined);
    const slots = plan.slots.map((slot) =>
      [timesOf(slot, plan.zone), slot.task_id, withoutOrders(slot.title)].join(" "),
    );
    const [at_risk, not_fitting] = [plan.at_risk, plan.overflow].map((some) => some.map(({ task_id }) => task_id));
    return { result: { date: plan.date, slots, at_risk, not_fitting }, tasks: tasksOfPlan(plan) };
  },
  async search(reader, { input }) {
    const excerpts = excerptsOf((await gather(input, reader)).passages);
    const result = excerpts.map(({ source: { origin, standing }, conversation, text }) => ({
      ...{ conversation, author: origin.author, at: origin.at && wallTime(origin.at, reader.zone) },
      ...{ task: standing, text },
    }));
    const tasks = await Promise.all(
      excerpts.flatMap(({ source }) => tasksNamedIn(source.origin.task_id ?? "")).map(reader.task),
    );
    return {
      result,
      tasks: tasks.flatMap((task) => task ?? []),
      provenance: provenanceOf(excerpts.map(({ source }) => source)),
    };
  },
};

/** A wrong filter is the result, so that the model can mend it. */
export function lookUp(reader: StoreReader, call: ToolCall): Promise<Looked> {
  return tools[call.tool](reader, call).catch((error: unknown) => {
    if (isMistake(error)) return { result: { error: error.message }, tasks: [] };
    throw error;
  });
}
