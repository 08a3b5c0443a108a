import { z } from "zod";
import { task, taskGoal, taskSummary } from "../task.ts";
import { signalKinds } from "../vocabulary.ts";
import { type Contract, pageOf, paging, taskId } from "./contract.ts";
import { name, taskFilters, timeOrSpan } from "./task-fields.ts";

const taskLine = taskSummary.pick({ id: true, title: true, status: true, urgency: true, assignee: true });
const signalLine = z.object({
  source: z.string(),
  id: z.string(),
  kind: z.enum(signalKinds),
  title: z.string(),
  author: z.string().nullable(),
  url: z.string().nullable(),
  at: z.string(),
});
export type SignalLine = z.infer<typeof signalLine>;

export const needs = ["escalated", "probably_done", "triage", "duplicate"] as const;
export type Need = (typeof needs)[number];

const few = z.int().min(1).max(1000).default(10);

export const queueOperations = {
  task_list: {
    summary: "List open tasks in rank order",
    route: "GET /tasks",
    scope: "read",
    input: z.strictObject({ ...paging, ...taskFilters.shape }),
    output: pageOf(taskSummary),
  },
  task_next: {
    summary: "List the ready tasks that are yours or nobody's, best first",
    route: "GET /tasks/next",
    scope: "read",
    input: z.strictObject(paging),
    output: pageOf(taskSummary.extend(taskGoal.shape)),
  },
  task_search: {
    summary: "Search tasks of any status by words, starts of words or an id",
    route: "GET /tasks/search",
    scope: "read",
    input: z.strictObject({ ...paging, q: z.string().trim().max(10_000) }),
    output: z.object({
      items: z.array(taskSummary),
      next_cursor: z.string().nullable(),
      signals: z.array(signalLine).describe("On the first page, the latest matches that are part of no listed task"),
    }),
  },
  task_digest: {
    summary: "Say what was closed and created, what is ready and what you hold",
    route: "GET /tasks/digest",
    scope: "read",
    input: z.strictObject({ since: timeOrSpan.default("1d"), limit: few }),
    output: z.object({
      since: z.string(),
      counts: z.object({ created: z.int(), done: z.int(), dismissed: z.int() }),
      done: z.array(taskLine),
      dismissed: z.array(taskLine),
      ready: z.array(taskLine),
      held: z.array(taskLine),
    }),
  },
  task_show: {
    summary: "Show one task, whole",
    route: "GET /tasks/:id",
    scope: "read",
    input: z.strictObject({ id: taskId }),
    output: task,
  },
  task_why: {
    summary: "Show a task's quotes, merges and factors",
    route: "GET /tasks/:id/why",
    scope: "read",
    input: z.strictObject({ id: taskId }),
    output: task.extend({
      merges: z.array(z.object({ id: z.string(), title: z.string().nullable(), into: z.string(), reason: z.string() })),
    }),
  },
  task_passages: {
    summary: "Show a task's first ten quotes, each within the text around it",
    route: "GET /tasks/:id/passages",
    scope: "read",
    input: z.strictObject({ id: taskId }),
    output: pageOf(signalLine.extend({ before: z.string(), quote: z.string(), after: z.string() })),
  },
  signal_why: {
    summary: "Say what became of a signal",
    route: "GET /signals/why",
    scope: "read",
    input: z.strictObject({ id: z.string().min(1).max(2000), source: name.optional() }),
    output: pageOf(
      signalLine.extend({
        body: z.string().describe("Its first 200,000 characters"),
        outcomes: z.array(z.object({ task_id: z.string().nullable(), quote: z.string(), reason: z.string() })),
      }),
    ),
  },
  inbox: {
    summary: "List the tasks that need a person's decision, in rank order",
    route: "GET /inbox",
    scope: "read",
    input: z.strictObject({ ...paging, need: z.enum(needs).optional() }),
    output: pageOf(
      taskSummary.extend({
        needs: z.array(z.enum(needs)),
        quote: z.string(),
        duplicates: z.array(z.object({ id: z.string(), title: z.string(), reason: z.string() })),
      }),
    ),
  },
} satisfies Record<string, Contract>;
