// The answers that the store gives exactly, once it is known what a question asks.
import type { Task } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { type Intent, type Interpretation, termOf } from "@muster/schema/question";
import { compact, sumBy } from "es-toolkit";
import { warnOfOverload } from "../rank/rank.ts";
import { bullets, literal, paragraphs, wallTime } from "../research/markdown.ts";
import { tasksNamedIn } from "../research/question.ts";
import { type Query, queryOf } from "./query.ts";
import { countOf, isMistake, type StoreReader } from "./reader.ts";
import {
  counted,
  dayOf,
  factsOf,
  holdUpOf,
  LISTED,
  listing,
  named,
  namesState,
  type Reply,
  together,
} from "./wording.ts";

export const HELP = paragraphs(
  "You can ask:",
  bullets([
    "What do I do next? What is my day?",
    "Which bugs are overdue? What did we close last week? What is Ravi working on?",
    "Why is MU-7 first?",
    "Who is overloaded?",
    "Summarize this week's incidents",
    "Any question that the team's signals answer",
  ]),
  'The one thing that I can change is to add a task: "add a task: renew the domain", "add a P1: checkout returns 500".',
);

const UNCHANGED = 'I changed nothing. "muster --help" lists the commands that do.';

const EXPLAINED_UP_TO = 2;
const SURELY_RESEARCH = 0.9;

interface Asked {
  reader: StoreReader;
  meaning: Interpretation;
  query: Query;
}

function originOf({ opened_at, signals: [first] }: Task, zone: string): string {
  const from = compact([first?.author && `by ${first.author}`, first && `in ${first.source}`]);
  return literal(`${["Opened", wallTime(opened_at, zone), ...from].join(" ")}.`);
}

async function explain(reader: StoreReader, id: number): Promise<Reply> {
  const task = await reader.task(id);
  if (!task) return { text: `There is no task MU-${id}.`, tasks: [] };
  const [first] = task.rank !== null && task.rank > 1 ? await reader.list("", "rank", 1) : [];
  const standing = task.rank === null ? "is closed" : `has rank ${task.rank}`;
  const text = paragraphs(
    `${named(task)} ${standing} (${factsOf(task, reader.zone)}, score ${task.score}).`,
    originOf(task, reader.zone),
    task.live && "It is a live incident, and those come before all else.",
    task.pinned && "It is pinned.",
    bullets(task.reasons.map(literal)),
    holdUpOf(task) && `It is blocked: ${literal(holdUpOf(task))}.`,
    first && `First is ${named(first)} (${factsOf(first, reader.zone)}, score ${first.score}).`,
  );
  return { text, tasks: first ? [task, first] : [task] };
}

async function explainEach(reader: StoreReader, ids: number[]): Promise<Reply> {
  return together(...(await Promise.all(ids.map((id) => explain(reader, id)))));
}

async function listed(reader: StoreReader, where: string, order: Query["order"] = "rank"): Promise<Reply> {
  const [tasks, count] = await Promise.all([reader.list(where, order, LISTED), countOf(reader, where)]);
  return listing({ where, order, tasks, count }, reader.zone);
}

async function list({ reader, query: { where, order }, meaning }: Asked): Promise<Reply> {
  const open = await listed(reader, where, order);
  // Somebody has to take a critical task that is nobody's.
  if (where.includes("urgency:critical") && /(?<![-(])assignee:me(?! OR|\))/.test(where)) {
    const untaken = await listed(reader, where.replace("assignee:me", "assignee:none"), order);
    if (untaken.tasks.length > 0) return together(open, untaken);
  }
  const isOfTopic = meaning.values.some(({ tag }) => tag === "word");
  if (!isOfTopic || open.tasks.length > 0 || namesState(where)) return open;
  const closed = await listed(reader, `${where} status:closed`, "closed");
  return closed.tasks.length ? together(open, closed) : open;
}

async function loads({ reader, query: { where, by } }: Asked): Promise<Reply> {
  const groups = await reader.tally(where, by);
  if (!groups.length) return listed(reader, where);
  const people = groups.flatMap(({ name, urgent }) => (name === null ? [] : { name, urgent }));
  const idle = by === "assignee" ? reader.members.filter((name) => people.every((it) => it.name !== name)) : [];
  const lines = groups
    .slice(0, 2 * LISTED)
    .map(({ name, count, urgent }) => `${name ?? `No ${by}`}: ${count}, of which ${urgent} high or critical`);
  const total = by === "label" ? await countOf(reader, where) : sumBy(groups, ({ count }) => count);
  const text = paragraphs(
    by === "assignee" && !where && (literal(warnOfOverload(people).join(" ")) || "Nobody is overloaded."),
    `${counted(total, where)}, by ${by}:`,
    bullets(lines.map(literal)),
    idle.length > 0 && `None: ${literal(idle.join(", "))}.`,
  );
  return { text, tasks: [], filter: where };
}

async function news({ reader, meaning, query }: Asked): Promise<Reply> {
  const isNarrowed = meaning.terms.length > 0 || meaning.values.some(({ tag }) => !tag.startsWith("created"));
  if (isNarrowed) return listed(reader, query.where, "newest");
  const time = meaning.values.find(({ tag }) => tag.startsWith("created"));
  const during = (field: string): string =>
    termOf(field, time?.text ?? "24h", time?.tag.replace("created", "") ?? ">=");
  return together(await listed(reader, during("created")), await listed(reader, during("closed"), "closed"));
}

async function next({ reader, meaning, query }: Asked): Promise<Reply> {
  const isOwn = meaning.terms.every(({ term }) => term === "assignee:me") && !meaning.values.length;
  if (!isOwn) return listed(reader, `${query.where} -is:blocked`);
  const [task, ...later] = await reader.ready(4);
  if (!task) return { text: "Nothing is ready for you.", tasks: [] };
  const text = paragraphs(
    `Next is ${named(task)} (${factsOf(task, reader.zone)}).`,
    bullets(task.reasons.slice(0, 3).map(literal)),
    later.length > 0 && `After that:\n\n${bullets(later.map(named))}`,
  );
  return { text, tasks: [task, ...later] };
}

async function plan({ reader, meaning: { values } }: Asked): Promise<Reply> {
  const [member, day] = ["assignee", "day"].map((name) => values.find(({ tag }) => tag === name)?.text);
  return dayOf(await reader.plan(member, day));
}

async function task({ reader, meaning }: Asked): Promise<Reply | undefined> {
  const words = meaning.values.filter(({ tag }) => tag === "word").map(({ text }) => termOf("", text));
  if (!words.length) return undefined;
  const where = [...words, "status:any"].join(" ");
  const tasks = await reader.list(where, "rank", EXPLAINED_UP_TO + 1);
  return tasks.length === 0 || tasks.length > EXPLAINED_UP_TO
    ? listed(reader, where)
    : {
        ...(await explainEach(
          reader,
          tasks.map(({ id }) => taskId.parse(id)),
        )),
        filter: where,
      };
}

async function first({ reader, query: { where, order } }: Asked): Promise<Reply> {
  if (where) return listed(reader, where, order);
  const [top] = await reader.list("", "rank", 1);
  return top ? explain(reader, taskId.parse(top.id)) : { text: "The queue is empty.", tasks: [] };
}

const answers: Partial<Record<Intent, (asked: Asked) => Promise<Reply | undefined> | Reply>> = {
  ...{ list, loads, news, next, plan, task, first },
  summary: ({ reader, query }) => listed(reader, query.where, query.order),
  change: () => ({ text: paragraphs(UNCHANGED, HELP), tasks: [] }),
  help: () => ({ text: HELP, tasks: [] }),
};

/** Nothing, if it is no question about the queue or is not understood. */
export async function answerExactly(reader: StoreReader, meaning: Interpretation): Promise<Reply | undefined> {
  const ids = tasksNamedIn(meaning.question);
  // An id is exact, whatever the encoder makes of the rest.
  const isOfOthers = meaning.values.some(({ tag }) => tag === "parent");
  const isOfText = meaning.intent === "research" && meaning.certainty.intent >= SURELY_RESEARCH;
  if (ids.length > 0 && meaning.intent !== "change" && !isOfOthers && !isOfText) return explainEach(reader, ids);
  const answer = answers[meaning.intent];
  try {
    const query = answer && (await queryOf(reader, meaning));
    return query && (await answer({ reader, meaning, query }));
  } catch (error) {
    // Such as a day that is none, or the plan of someone who is no member.
    if (!isMistake(error)) throw error;
    const cause = literal(error.message.replace(/^where: at character \d+, /, ""));
    return { text: `I cannot answer that: ${cause}`, tasks: [] };
  }
}
