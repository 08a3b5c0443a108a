import { words as termsIn } from "../language/words.ts";
import { asksIn } from "./asks.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { assignmentIn } from "./orders.ts";
import { type Line, outlineOf } from "./outline.ts";
import { ownerOf } from "./owners.ts";
import { NAME_ALONE, person } from "./people.ts";
import { isSelfContained, withTopic } from "./reference.ts";
import { BULLET, excerpt } from "./sentences.ts";
import { workTitle } from "./title.ts";
import { firstWord, isVerb } from "./verbs.ts";

const ACTIONS = "(?:action(?: items?| points?|s)?|next steps?|to[ -]?dos?|follow[ -]?ups?|tasks)";
const ANY_ACTIONS = new RegExp(`\\b${ACTIONS}\\b|\\bAI:|\\[[ x]\\]`, "i");
const HEADING = new RegExp(`^(?:\\d\\. |(?:new|open|agreed|my) )?${ACTIONS}(?: (?:from|for|and|&) .{1,40})?:?$`, "i");
const MARKER = new RegExp(`^\\[?(?:${ACTIONS}|AI)(?: \\((?<owner>[^()]{1,40})\\))?(?::|\\]| -) ?`, "i");
const CHECKBOX = /^\[[ x]\] ?/i;
const CLOSED = "(?:done|completed?|cancell?ed|dropped)";
/** The ways to mark an item as finished without a checkbox. */
const CROSSED_OFF = new RegExp(
  `^~~[^~]*~~\\W*$|^\\W{0,3}${CLOSED}(?:[:\\])]| -)|(?:[([]|[:—–-] )\\**${CLOSED}\\W{0,4}$|(?:✅|✔️?|✓|:white_check_mark:)$`,
  "i",
);

/** Splits a text into the action items that it lists, and the rest. */
export function takeListed(text: string): { listed: Clue[]; rest: string } {
  if (!ANY_ACTIONS.test(text)) return { listed: [], rest: text };
  const listed: Clue[] = [];
  const rest: string[] = [];
  for (const line of outlineOf(text)) {
    const item = itemIn(line);
    if (item) listed.push(clueOf(item, line));
    else if (!line.parents.some((parent) => parent.isItem && itemIn(parent))) rest.push(line.written);
  }
  return { listed, rest: rest.join("\n") };
}

/** Minutes often tell of a piece of work and then list it. */
export function notListed(clues: Clue[], listed: Clue[]): Clue[] {
  const lists = listed.slice(0, 100).map(({ title }) => new Set(termsIn(title)));
  return clues.filter(({ role, title }) => {
    const told = new Set(termsIn(title));
    const enough = Math.max(3, told.size * 0.6);
    return role === "report" || !lists.some((list) => list.intersection(told).size >= enough);
  });
}

function opensList({ words, isItem }: Line): boolean {
  // The bullet "Next steps for the launch" is a point of the agenda, and "Action item:" an empty slot of a template.
  return HEADING.test(words) && !(isItem && / for /.test(words)) && !/^action item:$/i.test(words);
}

/** The words of the action item on a line, if it is one. */
function itemIn(line: Line): string | undefined {
  const { words, isItem, parents } = line;
  if (opensList(line) || NAME_ALONE.exec(words)?.[1] === words.replace(/:$/, "")) return undefined;
  if (CHECKBOX.test(words) || MARKER.test(words)) return words.replace(MARKER, "") && words;
  const heading = parents.findLastIndex(opensList);
  // What is nested under an item is its detail.
  const isDetail = parents.slice(heading + 1).some((parent) => parent.isItem && !NAME_ALONE.test(parent.words));
  if (heading < 0 || isDetail || line.isHeading) return undefined;
  if (words.startsWith("|")) return tableRow(words);
  return isItem || ownerOf(words).name ? words : undefined;
}

/** `| Rotate the keys | Ravi | Friday |`, in any order of columns, put as a line of a list. */
function tableRow(row: string): string | undefined {
  const cells = row.split("|").map((cell) => cell.trim());
  const work = cells.find((cell) => cell.includes(" ") && isVerb(firstWord(cell)) && !/^action|date$/i.test(cell));
  const deadline = cells.map((cell) => deadlineIn(`due ${cell}`)).find(Boolean) ?? "";
  const owner = cells.find(
    (cell) => cell !== work && NAME_ALONE.test(cell) && person(cell) && !deadline.includes(cell),
  );
  return work && `${work} ${deadline}${owner ? ` (owner: ${owner})` : ""}`;
}

function clueOf(item: string, { written, topic, parents }: Line): Clue {
  const unboxed = item.replace(CHECKBOX, "");
  const { name, work } = ownerOf(unboxed.replace(MARKER, ""));
  const [ask] = isVerb(firstWord(work)) ? [] : [...asksIn(work), ...assignmentIn(work)];
  const title = workTitle((ask?.work ?? work).replaceAll("; ", " and ").replace(/(?<=\w{4})\. \p{Lu}.*/u, ""));
  const quote = excerpt(written.trim(), 1000);
  const listOwner = parents.slice(0, -1).some(opensList) ? NAME_ALONE.exec(topic)?.[1] : undefined;
  return {
    role: "request",
    medium: "listed",
    title: isSelfContained(title) || HEADING.test(topic) ? title : withTopic(title, [topic]),
    quote,
    context: quote,
    tone: work,
    certain: true,
    assignee: person(MARKER.exec(unboxed)?.groups?.owner) ?? name ?? ask?.name ?? person(listOwner),
    deadline: deadlineIn(work),
    ticked: /^\[x\]/i.test(item) || CROSSED_OFF.test(quote.replace(BULLET, "")),
  };
}
