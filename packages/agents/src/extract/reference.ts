import { oneOf } from "../language/pattern.ts";
import type { Ask } from "./asks.ts";
import { cut, statementTitle } from "./title.ts";

const POINTER =
  "(?:it|this|that|these|those|them|(?:this|that) one|the (?:issue|problem|bug|following|attached|fix|same|pr|ticket)|issue)";
const LOOK = "(?:take|have) (?:a|another) (?:quick |closer )?look(?: at| into)?|(?:look|dig)(?: at| into| in)?";
const MEND = `${LOOK}|investigate|fix|patch|resolve|debug|handle|check|help(?: out)?(?: with)?|advise|confirm|treat|sort(?: out)?`;
const ATTEND = oneOf(
  MEND,
  "review|approve|do|take|own|grab|take care of|work on|follow up(?: on)?|get (?:to|on)|pick(?: up)?",
);

const VAGUE = new RegExp(
  `^${ATTEND}(?: ${POINTER})?(?: out| up| over| here| as \\w+)?(?: and (?:fix|resolve|advise|close)(?: it)?)?$`,
  "i",
);
const LEANING = new RegExp(
  `^[\\w-]+${oneOf(
    `(?: ${POINTER}(?: (?:back|up|out|over|off|again|(?:to|with|for|per|before) \\S+(?: \\S+){0,2}))?(?: some more| and [\\w-]+(?: it)?)?)?`,
    " (?:with|to) (?:the )?\\S+| (?:about|along|on|up|out)",
    " (?:their|his|her)(?: \\S+){1,2}|(?: \\S+){1,3} (?:to match|accordingly)",
  )}$`,
  "i",
);
const MENDING = new RegExp(`^(?:${MEND})\\b`, "i");

/** "Take a look", "Fix it": the work is whatever was being talked about. */
export function isVague(title: string): boolean {
  return VAGUE.test(title);
}

/** Neither vague nor, like "Renew them" and "Roll it back", an action on something named elsewhere. */
export function isSelfContained(title: string): boolean {
  return !isVague(title) && !LEANING.test(title);
}

/** "Look into the export" is what anyone would do about a failing export, and "Tell the customers" is not. */
export function attendsToFault(title: string): boolean {
  return MENDING.test(title);
}

/** In "The deploy script is odd, can you take a look?", the clause before the request. */
export function leadIn({ before = "" }: Ask): string | undefined {
  return /^.*(?=[,;:] | [—–-] )/.exec(before)?.[0];
}

/** "Take a look" says nothing in a queue, so it gets the first of `topics` that says something. */
export function withTopic(title: string, topics: (string | undefined)[]): string {
  const topic = topics.map((text = "") => statementTitle(text)).find((text) => text.length >= 8 && text.includes(" "));
  if (!topic) return title;
  return /^(?:do|take) (?:it|th\w+|the following)$/i.test(title) ? topic : cut(`${title}: ${topic}`);
}
