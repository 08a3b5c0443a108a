import { MusterError, type TaskSummary } from "@muster/schema";
import type { TaskFilters } from "@muster/schema/operations/task-fields";
import { overloadedMembers } from "../rank/overload.ts";
import { bullets, literal, paragraphs } from "../research/markdown.ts";
import { tasksNamedIn } from "../research/question.ts";
import type { Reply, StoreReader } from "./reader.ts";
import { dayOf, factsOf, LISTED, listing, named } from "./wording.ts";

export const HELP = paragraphs(
  "You can ask:",
  bullets([
    "What is next? What is my day?",
    "Why is MU-7 first?",
    "What are my P1s? What is blocked? What is due this week?",
    "Who is overloaded?",
    "Find the invoice export",
    "Any question that the team's signals answer",
  ]),
  'The one thing that I can change is to add an incident: "add a P1: checkout returns 500".',
);

function holdUpOf({ blocked_by, waiting_on }: TaskSummary): string {
  return literal(
    [blocked_by.length > 0 && `waits for ${blocked_by.join(", ")}`, waiting_on].filter(Boolean).join("; "),
  );
}

async function explain(desk: StoreReader, id: number): Promise<Reply> {
  const task = await desk.task(id);
  if (!task) return { text: `There is no task MU-${id}.`, tasks: [] };
  const [first] = task.rank !== null && task.rank > 1 ? await desk.tasks({}, 1) : [];
  const standing = task.rank === null ? "is closed" : `has rank ${task.rank}`;
  const text = paragraphs(
    `${named(task)} ${standing} (${factsOf(task)}).`,
    task.live && "It is a live incident, and those come before all else.",
    task.pinned && "It is pinned.",
    bullets(task.reasons.map(literal)),
    holdUpOf(task) && `It is blocked: ${holdUpOf(task)}.`,
    first && `First is ${named(first)} (${factsOf(first)}).`,
  );
  return { text, tasks: first ? [task, first] : [task] };
}

export async function explainNamed(desk: StoreReader, text: string): Promise<Reply> {
  const replies = await Promise.all(tasksNamedIn(text).map((id) => explain(desk, id)));
  return { text: paragraphs(...replies.map((reply) => reply.text)), tasks: replies.flatMap(({ tasks }) => tasks) };
}

export async function explainFirst(desk: StoreReader): Promise<Reply> {
  const [first] = await desk.tasks({}, 1);
  return first ? explainNamed(desk, first.id) : { text: "The queue is empty.", tasks: [] };
}

export async function whatIsNext(desk: StoreReader): Promise<Reply> {
  const [next, ...later] = await desk.ready(4);
  if (!next) return { text: "Nothing is ready for you.", tasks: [] };
  const text = paragraphs(
    `Next is ${named(next)} (${factsOf(next)}).`,
    bullets(next.reasons.slice(0, 3).map(literal)),
    later.length > 0 && `After that:\n\n${bullets(later.map(named))}`,
  );
  return { text, tasks: [next, ...later] };
}

export async function whoIsOverloaded(desk: StoreReader): Promise<Reply> {
  const loads = await desk.loads();
  const warnings = overloadedMembers(loads.map(({ name, urgent }) => [name, urgent])).map(({ warning }) => warning);
  const lines = loads
    .slice(0, LISTED)
    .map(({ name, open, urgent }) => `${name}: ${open} open, ${urgent} high or critical`);
  return {
    text: paragraphs(literal(warnings.join(" ")) || "Nobody is overloaded.", bullets(lines.map(literal))),
    tasks: [],
  };
}

export async function whatIsBlocked(desk: StoreReader): Promise<Reply> {
  return listing(await desk.blocked(LISTED + 1), { some: "Blocked:", none: "Nothing is blocked." }, holdUpOf);
}

export async function planOfDay(desk: StoreReader, text: string): Promise<Reply> {
  try {
    return dayOf(await desk.plan(await desk.personIn(text), Number(/\btomorrow\b/i.test(text))));
  } catch (error) {
    // An assignee who is no member has no plan.
    if (error instanceof MusterError && error.code === "not_found") return { text: literal(error.message), tasks: [] };
    throw error;
  }
}

const NARROWINGS: [RegExp, string, TaskFilters][] = [
  [/\b(?:p[01]|sev ?[01]|critical|urgent|incident)s?\b/i, "critical", { urgency: "critical" }],
  [/\b(?:p2s?|high[- ]priority)\b/i, "high", { urgency: "high" }],
  [/\b(?:overdue|late)\b/i, "overdue", { due: "0m" }],
  [/\bdue\b.{0,20}\b(?:today|tomorrow)\b/i, "due within a day", { due: "1d" }],
  [/\b(?:due(?!.{0,20}\b(?:today|tomorrow))|deadlines)\b/i, "due within a week", { due: "1w" }],
  [/\bin progress\b/i, "in progress", { status: "in_progress" }],
];

/** A member's own critical tasks are listed with the unassigned ones, which somebody has to take. */
export async function listNarrowed(desk: StoreReader, text: string): Promise<Reply | undefined> {
  const narrowings = NARROWINGS.filter(([pattern]) => pattern.test(text));
  const filters: TaskFilters = Object.assign({}, ...narrowings.map(([, , filter]) => filter));
  const member = /\bunassigned\b/i.test(text) ? "none" : await desk.personIn(text);
  if (!member && !narrowings.length && /working on|['’]s (?:tasks|work)/i.test(text)) return undefined;
  const sort = ["open", ...narrowings.map(([, adjective]) => adjective)].join(", ");
  const whose = member ? ` for ${member === "none" ? "nobody" : literal(member)}` : "";
  const own = listing(await desk.tasks({ ...filters, assignee: member }, LISTED + 1), {
    some: `Tasks${whose} (${sort}):`,
    none: `There are no tasks${whose} (${sort}).`,
  });
  if (filters.urgency !== "critical" || !member || member === "none") return own;
  const loose = listing(await desk.tasks({ ...filters, assignee: "none" }, LISTED + 1), {
    some: "Unassigned:",
    none: "",
  });
  return { text: paragraphs(own.text, loose.text), tasks: [...own.tasks, ...loose.tasks] };
}

export async function find(desk: StoreReader, sought: string): Promise<Reply | undefined> {
  const found = await desk.find(
    sought.replace(/^(?:(?:me|something|anything|the|a|all|any|tasks?|issues?|about|for|on|with) )+/i, ""),
    LISTED + 1,
  );
  return found.length ? listing(found, { some: "Found:", none: "" }) : undefined;
}
