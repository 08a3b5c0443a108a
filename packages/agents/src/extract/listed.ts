import { asksIn } from "./asks.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { HANDLE, NAME, person } from "./people.ts";
import { BULLET, plain } from "./sentences.ts";
import { workTitle } from "./title.ts";
import { firstWord, isVerb } from "./verbs.ts";

const ACTIONS = "(?:action(?: items?| points?|s)?|next steps?|to[ -]?dos?|follow[ -]?ups?|tasks)";
const ACTIONS_HEADING = new RegExp(
  `^(?:#+ )?(?:(?:new|open|agreed|my) )?${ACTIONS}(?: (?:from|for|and|&) .{1,40})?:?$`,
  "i",
);
const OTHER_HEADING = /^#+ |^[^.]{1,60}:$/;
const MARKER = new RegExp(`^\\[?(?:${ACTIONS}|AI)(?: \\((?<owner>[^()]{1,40})\\))?(?::|\\]| -) ?`, "i");
const CHECKBOX = /^\[([ xX])\] ?/;

const SOMEONE = `(?<name>${HANDLE}|${NAME})(?:(?:,| and| &|/) ?(?:${HANDLE}|${NAME}))*`;
const OWNER_FIRST = [
  new RegExp(`^\\[?${SOMEONE}(?:\\]:?| to| will| should) (?=\\p{L})`, "u"),
  new RegExp(`^${SOMEONE}(?::| [—–-]) `, "u"),
  new RegExp(`^(?<name>${HANDLE}),? `, "u"),
  /^(?<name>[a-z][\w.@-]{1,60})(?::| to| will) /,
];
const OWNER_LAST = new RegExp(
  `[ ,]*\\(?(?:[Oo]wner|[Aa]ssignee|[Aa]ssigned to):? (?<name>${HANDLE}|${NAME}|[\\w.-]+)\\)?| (?:\\(|\\[|[—–-] |-> |→ )(?<name>${HANDLE}|${NAME})(?:[)\\]]|(?=,)|\\.?$)|(?<! to| with| for| from) (?<name>${HANDLE})$`,
  "u",
);

/** Splits a text into the action items that it lists and the rest, in which their lines are left blank. */
export function takeListed(text: string): { listed: Clue[]; rest: string } {
  const listed: Clue[] = [];
  let isUnderHeading = false;
  let topic = "";
  const rest = text.split("\n").map((line) => {
    const isItem = BULLET.test(line);
    const words = plain(line.slice(0, 1000).replace(BULLET, ""));
    if (ACTIONS_HEADING.test(words)) {
      // "Action item:" with nothing after it is an empty slot of a template.
      isUnderHeading = !/item:$|action:$/i.test(words);
      return "";
    }
    if (!isItem && OTHER_HEADING.test(words)) isUnderHeading = false;
    const row = isUnderHeading && words.startsWith("|") ? tableRow(words) : undefined;
    const isAction = CHECKBOX.test(words) || MARKER.test(words) || (isUnderHeading && (isItem || isOwned(words)));
    if (row || isAction) listed.push(actionItem(row ?? words, line.slice(0, 1000).trim().toWellFormed(), topic));
    else if (/^(?:#+|[-*]) /.test(line)) topic = words.replace(/^#+ /, "");
    return row || isAction ? "" : line;
  });
  return { listed, rest: rest.join("\n") };
}

function isOwned(words: string): boolean {
  return ownerOf(words).name !== undefined;
}

/** `| Rotate the keys | Ravi | Friday |` in any order of columns, put as a line of a list. */
function tableRow(row: string): string | undefined {
  const cells = row.split("|").map((cell) => cell.trim());
  const work = cells.find((cell) => cell.includes(" ") && isVerb(firstWord(cell)));
  const deadline = cells.map((cell) => deadlineIn(`due ${cell}`)).find(Boolean) ?? "";
  const owner = cells.find(
    (cell) => cell !== work && /^@?\p{L}[\p{L}\d .-]*$/u.test(cell) && person(cell) && !deadline.includes(cell),
  );
  return work && `${work} ${deadline}${owner ? ` (owner: ${owner})` : ""}`;
}

function actionItem(line: string, quote: string, topic: string): Clue {
  const unboxed = line.replace(CHECKBOX, "");
  const { name, work } = ownerOf(unboxed.replace(MARKER, ""));
  const [ask] = isVerb(firstWord(work)) ? [] : asksIn(work);
  const title = workTitle(
    (ask?.work ?? work).replace(/; /g, " and ").replace(/\. .*/, (rest) => (/^\. \p{Lu}/u.test(rest) ? "" : rest)),
  );
  const needsTopic =
    topic !== "" && /^\S+(?: up on)? (?:the )?(?:issue|pr|it|this|ticket)(?: and close)?$/i.test(title);
  return {
    role: "request",
    medium: "listed",
    title: needsTopic ? workTitle(`${title}: ${topic}`) : title,
    quote,
    context: needsTopic ? `${topic}\n${quote}` : quote,
    tone: work,
    atMost: /post-?mortem|write|document|add|prevent/i.test(work) ? "high" : undefined,
    certain: true,
    assignee: person(MARKER.exec(unboxed)?.groups?.owner) ?? name ?? ask?.name,
    deadline: deadlineIn(work),
    ticked: /^\[x\]/i.test(line),
  };
}

function ownerOf(item: string): { name?: string; work: string } {
  for (const pattern of [...OWNER_FIRST, OWNER_LAST]) {
    const match = pattern.exec(item);
    const word = match?.groups?.name;
    if (!match || !word) continue;
    const work = item.replace(match[0], "");
    // "Reply to the auditors" and "Upgrade to Postgres 17" name nobody.
    const isName =
      word.startsWith("@") || pattern === OWNER_LAST || !isVerb(firstWord(word)) || isVerb(firstWord(work));
    if (isName && (!match[0].endsWith(" to ") || isVerb(firstWord(work)))) return { name: person(word), work };
  }
  return { work: item };
}
