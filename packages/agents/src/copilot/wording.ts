import { MINUTE, type Plan, type Slot, type Task, type TaskSummary } from "@muster/schema";
import type { ChatAnswer } from "@muster/schema/operations/research";
import { clockTime } from "../plan/workday.ts";
import type { Provenance } from "../research/inquiry.ts";
import { bullets, literal, paragraphs } from "../research/markdown.ts";

export interface Reply {
  /** Markdown. */
  text: string;
  /** The tasks that it rests on. */
  tasks: { id: string; title: string }[];
  /** The sources that it quotes. */
  provenance?: Provenance;
}

export const LISTED = 10;
const ALIKE_FROM = 0.2;

export function named({ id, title }: { id: string; title: string }): string {
  return `**${id}** ${literal(title)}`;
}

export function factsOf({ urgency, score, status, assignee, due }: TaskSummary): string {
  const facts = [urgency, `score ${score}`, status.replace("_", " "), assignee ?? "unassigned", due && `due ${due}`];
  return literal(facts.filter(Boolean).join(", "));
}

/** Takes one task more than it lists, to know whether there are more. */
export function listing(
  tasks: TaskSummary[],
  { some, none }: { some: string; none: string },
  detail: (task: TaskSummary) => string = factsOf,
): Reply {
  if (!tasks.length) return { text: none, tasks };
  const listed = tasks.slice(0, LISTED);
  const more = tasks.length > LISTED && `These are the first ${LISTED}.`;
  return {
    text: paragraphs(some, bullets(listed.map((task) => `${named(task)} (${detail(task)})`)), more),
    tasks: listed,
  };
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
export function incidentReply(
  task: Task,
  { created, rank, displaced }: NonNullable<ChatAnswer["incident"]>,
  planner: string | undefined,
): Reply {
  const pushed = displaced.map(({ task_id: id, title, reason }) => ({ id, title, reason }));
  const alike = task.similar.slice(0, 1).filter(({ likely, score }) => likely || score >= ALIKE_FROM);
  const plan = planner && `${literal(planner)}'s plan`;
  const text = paragraphs(
    created ? `Added ${named(task)}.` : `That is already ${named(task)}, so nothing was added.`,
    `It has rank ${rank} (${factsOf(task)}).`,
    plan && (pushed.length ? `It displaced, in ${plan}:` : `It displaced nothing in ${plan}.`),
    bullets(pushed.map((other) => `${named(other)}. ${literal(other.reason)}.`)),
    ...alike.map((other) => `It resembles ${named(other)}. If they are one: muster merge ${task.id} ${other.id}`),
  );
  return { text, tasks: [task, ...pushed, ...alike] };
}
