import { MINUTE, type Plan, type Slot, type Task, type TaskSummary } from "@muster/schema";
import type { ChatAnswer } from "@muster/schema/operations/research";
import type { TaskOrder } from "@muster/schema/question";
import { clockTime } from "../plan/workday.ts";
import type { Provenance } from "../research/inquiry.ts";
import { bullets, literal, paragraphs, wallTime } from "../research/markdown.ts";

export interface Reply {
  /** Markdown. */
  text: string;
  /** The tasks that it rests on. */
  tasks: { id: string; title: string }[];
  /** The filter that it answers by. */
  filter?: string;
  /** The sources that it quotes. */
  provenance?: Provenance;
}

export const LISTED = 15;
const ALIKE_FROM = 0.2;

export function named({ id, title }: { id: string; title: string }): string {
  return `**${id}** ${literal(title)}`;
}

export function holdUpOf({ blocked_by, waiting_on }: TaskSummary): string {
  return [blocked_by.length > 0 && `waits for ${blocked_by.join(", ")}`, waiting_on].filter(Boolean).join("; ");
}

export function factsOf({ urgency, status, assignee, due, closed_at }: TaskSummary, zone: string): string {
  const time = closed_at ? `closed ${wallTime(closed_at, zone)}` : due && `due ${wallTime(due, zone)}`;
  return literal([urgency, status.replace("_", " "), assignee ?? "unassigned", time].filter(Boolean).join(", "));
}

export function codeOf(filter: string): string {
  return `\`${filter.replaceAll("`", "'").replace(/\s+/g, " ")}\``;
}

/** If not, it matches only open tasks. */
export function namesState(where: string): boolean {
  return /\b(?:status|closed)[:<>]/.test(where);
}

export function counted(count: number, where: string): string {
  const tasks = `${count || "No"} ${namesState(where) ? "" : "open "}task${count === 1 ? "" : "s"}`;
  return where ? `${tasks} ${count === 1 ? "matches" : "match"} ${codeOf(where)}` : tasks;
}

const ORDERS: Record<TaskOrder, string> = {
  rank: "",
  last: ", the lowest ranked first",
  oldest: ", the oldest first",
  newest: ", the newest first",
  due: ", by deadline",
  closed: ", the latest first",
  smallest: ", the smallest first",
};

interface Listed {
  where: string;
  order: TaskOrder;
  tasks: TaskSummary[];
  count: number;
}

export function listing({ where, order, tasks, count }: Listed, zone: string): Reply {
  const lines = tasks.map((task) => {
    const opened = (order === "oldest" || order === "newest") && `opened ${wallTime(task.opened_at, zone)}`;
    return `${named(task)} (${[factsOf(task, zone), opened, literal(holdUpOf(task))].filter(Boolean).join(", ")})`;
  });
  const text = paragraphs(
    counted(count, where) + (count ? `${ORDERS[order]}:` : "."),
    bullets(lines),
    count > tasks.length && `These are the first ${tasks.length}.`,
  );
  return { text, tasks, filter: where };
}

export function together(...replies: Reply[]): Reply {
  const text = paragraphs(...replies.map((reply) => reply.text));
  return { text, tasks: replies.flatMap(({ tasks }) => tasks), filter: replies[0]?.filter };
}

export function tasksOfPlan({ slots, at_risk, overflow }: Plan): Reply["tasks"] {
  return [...slots, ...at_risk, ...overflow].flatMap(({ task_id: id, title }) => (id ? { id, title } : []));
}

export function timesOf({ start, end }: Slot, zone: string): string {
  return [start, end].map((instant) => clockTime(Date.parse(instant) / MINUTE, zone)).join("–");
}

export function dayOf(plan: Plan): Reply {
  const slots = plan.slots.map((slot) => {
    const { task_id: id, title } = slot;
    return `${timesOf(slot, plan.zone)} ${id ? named({ id, title }) : literal(title)}`;
  });
  const risks = plan.at_risk.map(({ task_id: id, title, reason }) => `${named({ id, title })}: ${literal(reason)}`);
  const text = paragraphs(
    `The plan for ${literal(plan.member)} on ${plan.date} is ${slots.length ? `${plan.load}:` : "empty."}`,
    bullets(slots),
    risks.length > 0 && `At risk:\n\n${bullets(risks)}`,
    plan.overflow.length > 0 && `Not fitting: ${plan.overflow.map(({ task_id }) => task_id).join(", ")}.`,
  );
  return { text, tasks: tasksOfPlan(plan) };
}

/** `planner` is the member in whose day it is planned, if it is in anyone's. */
export function addedReply(
  task: Task,
  { created, rank, displaced }: NonNullable<ChatAnswer["incident"]>,
  planner: string | undefined,
  zone: string,
): Reply {
  const pushed = displaced.map(({ task_id: id, title, reason }) => ({ id, title, reason }));
  const alike = task.similar.slice(0, 1).filter(({ likely, score }) => likely || score >= ALIKE_FROM);
  const plan = planner && `${literal(planner)}'s plan`;
  const text = paragraphs(
    created ? `Added ${named(task)}.` : `That is already ${named(task)}, so nothing was added.`,
    `It has rank ${rank} (${factsOf(task, zone)}, score ${task.score}).`,
    plan && (pushed.length ? `It displaced, in ${plan}:` : `It displaced nothing in ${plan}.`),
    bullets(pushed.map((other) => `${named(other)}. ${literal(other.reason)}.`)),
    ...alike.map((other) => `It resembles ${named(other)}. If they are one: muster merge ${task.id} ${other.id}`),
  );
  return { text, tasks: [task, ...pushed, ...alike] };
}
