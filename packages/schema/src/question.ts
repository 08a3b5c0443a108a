// What a question about the queue can mean. The encoder's outputs are in the order of these lists.
import { statuses, taskTypes, urgencies } from "./vocabulary.ts";

export const intents = [
  "list",
  "loads",
  "news",
  "summary",
  "next",
  "plan",
  "task",
  "first",
  "research",
  "change",
  "help",
  "other",
] as const;
export type Intent = (typeof intents)[number];

export const taskOrders = ["rank", "last", "oldest", "newest", "due", "closed", "smallest"] as const;
export type TaskOrder = (typeof taskOrders)[number];

export const tallyFields = ["assignee", "status", "urgency", "type", "label", "source", "author"] as const;
export type TallyField = (typeof tallyFields)[number];

function each(field: string, values: readonly string[]): string[] {
  return values.map((value) => `${field}:${value}`);
}

/** The filter's terms that need no words of the question, and how to join, order and count the tasks. */
export const questionTerms = [
  ...each("urgency", urgencies),
  ...each("status", [...statuses, "closed", "any"]),
  ...each("type", taskTypes),
  ...each("is", ["blocked", "blocking", "overdue", "live", "hidden", "needs_info", "private"]),
  ...["assignee:me", "assignee:none", "author:me", "due:none", "label:none", "join:or", "join:all"],
  ...each("order", taskOrders.slice(1)),
  ...each("by", tallyFields.slice(1)),
];

/** What some words of a question can be the value of. */
export const questionTags = [
  ...["assignee", "author", "label", "source", "goal", "parent", "word", "day"],
  ...[
    "due:",
    "due<=",
    "due<",
    "due>",
    "created:",
    "created<",
    "created>",
    "created>=",
    "closed:",
    "closed<",
    "closed>=",
  ],
];

export interface Interpretation {
  question: string;
  intent: Intent;
  terms: { term: string; isNegated: boolean }[];
  values: { tag: string; text: string; isNegated: boolean }[];
  /** The probability of the intent, and that of the least certain term or value. */
  certainty: { intent: number; parts: number };
}

/** The built-in encoder, as questions need it. */
export interface Interpreter {
  interpret(question: string): Promise<Interpretation>;
  /** How near in meaning each of the texts is to the first, from -1 to 1. */
  likeness(text: string, texts: string[]): Promise<number[]>;
}

/** A term of the filter language, with its value quoted if it must be. With no field, it is a word to search for. */
export function termOf(field: string, value: string, operator = ":"): string {
  const isPlain = /^[\p{L}\p{N}@][\p{L}\p{N}@._/#-]*$/u.test(value) && !/^(?:or|and|not)$/i.test(value);
  return (field && field + operator) + (isPlain ? value : `"${value.replace(/["”\\]/g, "\\$&")}"`);
}
