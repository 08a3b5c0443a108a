import { MusterError, type Plan, type Task, type TaskSummary } from "@muster/schema";
import type { TaskFilters } from "@muster/schema/operations/task-fields";
import { warnOfOverload } from "../rank/rank.ts";
import type { Search } from "../research/inquiry.ts";
import { bullets, literal, paragraphs } from "../research/markdown.ts";
import { tasksNamedIn } from "../research/question.ts";
import { dayOf, factsOf, LISTED, listing, named, type Reply } from "./wording.ts";

/** All that the copilot can do with the store: read what its user may see. */
export interface StoreReader {
  /** The member or assignee whom a text names, if any. */
  personIn(text: string): Promise<string | undefined>;
  /** Open tasks, in rank order. */
  tasks(filters: TaskFilters, limit: number): Promise<TaskSummary[]>;
  ready(limit: number): Promise<TaskSummary[]>;
  blocked(limit: number): Promise<TaskSummary[]>;
  find(text: string, limit: number): Promise<TaskSummary[]>;
  /** Its rank is null once it is closed. */
  task(id: number): Promise<(Task & { rank: number | null }) | undefined>;
  plan(member?: string, daysAhead?: number): Promise<Plan>;
  /** The busiest first. */
  loads(): Promise<{ name: string; open: number; urgent: number }[]>;
  search: Search;
}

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
  const waits = blocked_by.length > 0 && `waits for ${blocked_by.join(", ")}`;
  return literal([waits, waiting_on].filter(Boolean).join("; "));
}

async function explain(reader: StoreReader, id: number): Promise<Reply> {
  const task = await reader.task(id);
  if (!task) return { text: `There is no task MU-${id}.`, tasks: [] };
  const [first] = task.rank !== null && task.rank > 1 ? await reader.tasks({}, 1) : [];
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

async function explainNamed(reader: StoreReader, text: string): Promise<Reply> {
  const replies = await Promise.all(tasksNamedIn(text).map((id) => explain(reader, id)));
  return { text: paragraphs(...replies.map((reply) => reply.text)), tasks: replies.flatMap(({ tasks }) => tasks) };
}

async function explainFirst(reader: StoreReader): Promise<Reply> {
  const [first] = await reader.tasks({}, 1);
  return first ? explainNamed(reader, first.id) : { text: "The queue is empty.", tasks: [] };
}

async function whatIsNext(reader: StoreReader): Promise<Reply> {
  const [next, ...later] = await reader.ready(4);
  if (!next) return { text: "Nothing is ready for you.", tasks: [] };
  const text = paragraphs(
    `Next is ${named(next)} (${factsOf(next)}).`,
    bullets(next.reasons.slice(0, 3).map(literal)),
    later.length > 0 && `After that:\n\n${bullets(later.map(named))}`,
  );
  return { text, tasks: [next, ...later] };
}

async function whoIsOverloaded(reader: StoreReader): Promise<Reply> {
  const loads = await reader.loads();
  const warnings = warnOfOverload(loads);
  const lines = loads
    .slice(0, LISTED)
    .map(({ name, open, urgent }) => `${name}: ${open} open, ${urgent} high or critical`);
  const text = paragraphs(literal(warnings.join(" ")) || "Nobody is overloaded.", bullets(lines.map(literal)));
  return { text, tasks: [] };
}

async function whatIsBlocked(reader: StoreReader): Promise<Reply> {
  return listing(await reader.blocked(LISTED + 1), { some: "Blocked:", none: "Nothing is blocked." }, holdUpOf);
}

async function planOfDay(reader: StoreReader, text: string): Promise<Reply> {
  try {
    return dayOf(await reader.plan(await reader.personIn(text), Number(/\btomorrow\b/i.test(text))));
  } catch (error) {
    // An assignee who is no member has no plan.
    if (error instanceof MusterError && error.code === "not_found") return { text: literal(error.message), tasks: [] };
    throw error;
  }
}

const FILTERS: [RegExp, string, TaskFilters][] = [
  [/\b(?:p[01]|sev ?[01]|critical|urgent|incident)s?\b/i, "critical", { urgency: "critical" }],
  [/\b(?:p2s?|high[- ]priority)\b/i, "high", { urgency: "high" }],
  [/\b(?:overdue|late)\b/i, "overdue", { due: "0m" }],
  [/\bdue\b.{0,20}\b(?:today|tomorrow)\b/i, "due within a day", { due: "1d" }],
  [/\b(?:due(?!.{0,20}\b(?:today|tomorrow))|deadlines)\b/i, "due within a week", { due: "1w" }],
  [/\bin progress\b/i, "in progress", { status: "in_progress" }],
];

/** A member's own critical tasks are listed with the unassigned ones, which somebody has to take. */
async function listFiltered(reader: StoreReader, text: string): Promise<Reply | undefined> {
  const matched = FILTERS.filter(([pattern]) => pattern.test(text));
  const filters: TaskFilters = Object.assign({}, ...matched.map(([, , filter]) => filter));
  const member = /\bunassigned\b/i.test(text) ? "none" : await reader.personIn(text);
  if (!member && !matched.length && /working on|['’]s (?:tasks|work)/i.test(text)) return undefined;
  const sort = ["open", ...matched.map(([, adjective]) => adjective)].join(", ");
  const whose = member ? ` for ${member === "none" ? "nobody" : literal(member)}` : "";
  const own = listing(await reader.tasks({ ...filters, assignee: member }, LISTED + 1), {
    some: `Tasks${whose} (${sort}):`,
    none: `There are no tasks${whose} (${sort}).`,
  });
  if (filters.urgency !== "critical" || !member || member === "none") return own;
  const unassigned = listing(await reader.tasks({ ...filters, assignee: "none" }, LISTED + 1), {
    some: "Unassigned:",
    none: "",
  });
  return { text: paragraphs(own.text, unassigned.text), tasks: [...own.tasks, ...unassigned.tasks] };
}

async function find(reader: StoreReader, _: string, [, sought = ""]: RegExpExecArray): Promise<Reply | undefined> {
  const words = sought.replace(/^(?:(?:me|something|anything|the|a|all|any|tasks?|issues?|about|for|on|with) )+/i, "");
  const found = await reader.find(words, LISTED + 1);
  return found.length ? listing(found, { some: "Found:", none: "" }) : undefined;
}

/** A common question, which the store answers exactly. With no reply, the next topic is tried. */
interface Topic {
  asks: RegExp[];
  /** It sounds like the topic, but is about something in the sources. */
  unless?: RegExp;
  answer(reader: StoreReader, text: string, match: RegExpExecArray): Promise<Reply | undefined> | Reply;
}

const UNCHANGED = 'I changed nothing. "muster --help" lists the commands that do.';

/** The first that matches answers. They read the question in lower case, with "what's" spelled out. */
const topics: Topic[] = [
  { asks: [/^\W*(?:hi|hello|hey|help|what can you do)\W*$/], answer: () => ({ text: HELP, tasks: [] }) },
  {
    asks: [/^(?:please )?(?:add|create|close|delete|dismiss|remove|assign|reassign|mark|merge|edit|snooze|reopen)\b/],
    answer: () => ({ text: paragraphs(UNCHANGED, HELP), tasks: [] }),
  },
  { asks: [/\bmu[- ]?\d/], unless: /\b(?:caus\w+|fix\w*|said|says?)\b/, answer: explainNamed },
  { asks: [/^(?:find|search(?: for)?|look (?:for|up)) (?!out\b)(.+)/], answer: find },
  { asks: [/\bwhy\b.{0,40}\b(?:first|top|highest|number one)\W*$/], answer: explainFirst },
  {
    asks: [
      /\b(?:who|anyone|anybody|team|i)\b.{0,30}\b(?:overloaded|overworked|busiest|swamped|too much|too busy|capacity)\b/,
      /\bworkloads?\b|^overloaded/,
    ],
    answer: whoIsOverloaded,
  },
  {
    asks: [
      /\b(?:blocked|stuck)(?: tasks| items| now| right now| today| on)?\W*$/,
      /\bblockers\b|\bblocking (?:me|us)\b/,
    ],
    unless: /^why\b|^is the\b/,
    answer: whatIsBlocked,
  },
  {
    asks: [
      /(?:\bmy|'s) (?:day|plan|schedule|agenda|calendar|meetings)\b/,
      /\b(?:plan|planned|schedule|agenda|on|have|do)(?: for)? (?:today|tomorrow)\b/,
      /^(?:what is the |show the )?plan\W*$/,
    ],
    answer: planOfDay,
  },
  {
    asks: [
      /^(?:what(?: is| comes)?(?: up| my)? )?(?:next|now)\b(?! (?:week|month|quarter|release|steps?)\b)/,
      /\bshould i (?:do|work on|start|focus|tackle|pick|be doing|be working)\b/,
      /\bto (?:do|work on) (?:next|first|now)\b|\bnext task\b/,
      /\b(?:top|highest) priority\b|\bmost (?:important|urgent|serious|pressing)\b/,
    ],
    unless: /\babout\b/,
    answer: whatIsNext,
  },
  {
    asks: [
      /\b(?:p[0-2]s|sev ?[01]s|incidents|overdue|deadlines|priorities|on my plate)\b|\bqueue\W*$/,
      /(?:\b(?:my|any|open|top|critical|urgent|unassigned|priority|list|show)|'s) (?:tasks|p[0-2]|work)\b/,
      /\btasks (?:are|do|does|for)\b/,
      /\bwhat (?:is|are) (?:due|urgent|critical|late|unassigned|in progress)\b/,
      /\bwhat (?:is|am) \S+ working on\b/,
    ],
    unless: /^(?:why|when|what caus)/,
    answer: listFiltered,
  },
];

export async function answerCommon(reader: StoreReader, text: string): Promise<Reply | undefined> {
  const plain = text
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replaceAll("’", "'")
    .replace(/\bwhat'?s\b/g, "what is");
  for (const { asks, unless, answer } of topics) {
    const match = unless?.test(plain) ? undefined : asks.map((pattern) => pattern.exec(plain)).find(Boolean);
    const reply = match && (await answer(reader, text, match));
    if (reply) return reply;
  }
  return undefined;
}
