import { paragraphs } from "../research/markdown.ts";
import {
  explainFirst,
  explainNamed,
  find,
  HELP,
  listNarrowed,
  planOfDay,
  whatIsBlocked,
  whatIsNext,
  whoIsOverloaded,
} from "./answers.ts";
import type { Reply, StoreReader } from "./reader.ts";

/** A common question, which the store answers exactly. With no reply, the next topic is tried. */
interface Topic {
  asks: RegExp[];
  /** It sounds like the topic, but is about something in the sources. */
  unless?: RegExp;
  answer(desk: StoreReader, text: string, match: RegExpExecArray): Promise<Reply | undefined> | Reply;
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
  {
    asks: [/^(?:find|search(?: for)?|look (?:for|up)) (?!out\b)(.+)/],
    answer: (desk, _, [, sought = ""]) => find(desk, sought),
  },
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
    answer: listNarrowed,
  },
];

export async function answerCommon(desk: StoreReader, text: string): Promise<Reply | undefined> {
  const plain = text
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replaceAll("’", "'")
    .replace(/\bwhat'?s\b/g, "what is");
  for (const { asks, unless, answer } of topics) {
    const match = unless?.test(plain) ? undefined : asks.map((pattern) => pattern.exec(plain)).find(Boolean);
    const reply = match && (await answer(desk, text, match));
    if (reply) return reply;
  }
  return undefined;
}
