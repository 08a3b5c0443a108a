import type { Signal } from "@muster/schema";
import { BULLET, excerpt, plain, sentencesOf } from "../language/sentences.ts";
import { firstWord, isLasting, isVerb } from "../language/verbs.ts";
import { words as termsIn } from "../language/words.ts";
import { asksIn, type RequestPhrase } from "./asks.ts";
import { urgencyOfWords } from "./classify.ts";
import { deadlineIn } from "./due.ts";
import { reportsFault } from "./faults.ts";
import type { Hit } from "./hits.ts";
import { assignmentIn, orderIn } from "./orders.ts";
import { findPerson, HANDLE, NAME, NAME_ALONE, person } from "./people.ts";
import { isSelfContained, leadIn, statementTitle, withTopic, workTitle } from "./title.ts";

/** A line of notes, in its place among headings and nested lists. */
interface Line {
  written: string;
  /** Without bullet or markup. */
  words: string;
  isItem: boolean;
  isHeading: boolean;
  /** The headings and list items that it stands under, the nearest last. */
  parents: Line[];
  /** The words of the nearest of them. */
  topic: string;
  /** A line stands under the nearest earlier one of less depth. */
  depth: number;
}

/** Below Markdown's six levels of heading come a line that ends in a colon or is bold, and then lists. */
const LABEL_DEPTH = 7;
const TEXT_DEPTH = 8;

function outlineOf(text: string): Line[] {
  let open: Line[] = [];
  let previous = "";
  return text.split("\n").map((written) => {
    const start = excerpt(written, 1000);
    const hashes = /^#{1,6}(?= )/.exec(start)?.[0].length;
    const words = plain(start.slice(hashes).replace(BULLET, ""));
    const isItem = BULLET.test(start);
    const isLabel =
      !isItem &&
      /^[^.]{1,60}:\**\s*$|^\*\*[^*]{1,60}\*\*\s*$|^(?:action items|next steps)\s*$/i.test(start) &&
      !/^\s/.test(start);
    const depth = hashes ?? (isLabel ? LABEL_DEPTH : TEXT_DEPTH + Math.min(start.search(/\S|$/), 16));
    // A new paragraph ends the list that a label opened.
    const closes = !isItem && !start.startsWith("|") && previous.trim() === "" ? Math.min(depth, LABEL_DEPTH) : depth;
    if (words) open = open.filter((line) => line.depth < closes);
    const isHeading = depth < TEXT_DEPTH;
    const line = { written, words, isItem, isHeading, parents: open, topic: open.at(-1)?.words ?? "", depth };
    if (words && (isHeading || isItem)) open = [...open, line];
    previous = written;
    return line;
  });
}

const SOMEONE = `(?:${HANDLE}|${NAME})`;
const FIRST_OF_SEVERAL = `(?<name>${SOMEONE})(?:(?:,| and| &|/) ?${SOMEONE}){0,5}`;

/** The ways in which an action item names its owner. A `loose` one counts only if the work then opens with a verb. */
const FORMS = [
  {
    loose: false,
    pattern: `^(?<name>${HANDLE}|\\S{1,60}@[\\w.-]{1,60})(?:(?:,| and| &) ${HANDLE})*(?:[:,]| [—–-]| to| will)? `,
  },
  { loose: false, pattern: `[ ,]{0,2}\\(?(?:[Oo]wner|[Aa]ssignee|[Aa]ssigned to):? (?<name>${SOMEONE}|[\\w.-]+)\\)?` },
  { loose: true, pattern: `^\\[?${FIRST_OF_SEVERAL}(?:\\]:?|:| [—–-]| to| will| should) ` },
  { loose: true, pattern: "^(?<name>[a-z][\\w.-]{1,60})(?: to| will) " },
  { loose: true, pattern: ` (?:\\(|\\[|[—–-] |-> |→ )(?<name>${SOMEONE})(?:[)\\]]|(?=,)|\\.?$)` },
  { loose: false, pattern: `(?<! to| with| for| from) (?<name>${HANDLE})$` },
].map(({ loose, pattern }) => ({ loose, pattern: new RegExp(pattern, "u") }));

/** Splits "Ravi to rotate the keys" or "Rotate the keys (Ravi)" into who and what. */
function ownerOf(item: string): { name?: string; work: string } {
  for (const { loose, pattern } of FORMS) {
    const match = pattern.exec(item);
    const word = match?.groups?.name;
    if (!match || !word) continue;
    const work = item.replace(match[0], "");
    // "Remember to rotate the keys" names nobody.
    if (!loose || (isVerb(firstWord(work)) && !isVerb(word.toLowerCase()))) return { name: person(word), work };
  }
  return { work: item };
}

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
export function takeListed(text: string): { listed: Hit[]; rest: string } {
  if (!ANY_ACTIONS.test(text)) return { listed: [], rest: text };
  const listed: Hit[] = [];
  const rest: string[] = [];
  for (const line of outlineOf(text)) {
    const item = itemIn(line);
    if (item) listed.push(hitOf(item, line));
    else if (!line.parents.some((parent) => parent.isItem && itemIn(parent))) rest.push(line.written);
  }
  return { listed, rest: rest.join("\n") };
}

/** Minutes often tell of a piece of work and then list it. */
export function notListed(hits: Hit[], listed: Hit[]): Hit[] {
  const lists = listed.slice(0, 100).map(({ title }) => new Set(termsIn(title)));
  return hits.filter(({ role, title }) => {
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

function hitOf(item: string, { written, topic, parents }: Line): Hit {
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
    wording: work,
    certain: true,
    assignee: person(MARKER.exec(unboxed)?.groups?.owner) ?? name ?? ask?.name ?? person(listOwner),
    deadline: deadlineIn(work),
    ticked: /^\[x\]/i.test(item) || CROSSED_OFF.test(quote.replace(BULLET, "")),
  };
}

const SAID_BY = new RegExp(`^(${NAME}|@[\\w.-]+): `, "u");
const ROLL_CALL =
  /^[#* ]{0,8}(?:present|attendees|attending|participants)\b[:*]*([\s\S]{0,2000}?)(?:\n#|$(?![\s\S])|\n\n(?![-*]))/im;

/** Commitments in the running text of notes: "Sara to send the invite", "Joe will land the PR today". */
export function readNotes(signal: Signal, text: string): Hit[] {
  const opening = signal.body.slice(0, 4000);
  const roll = `${ROLL_CALL.exec(opening)?.[1] ?? ""} ${opening.match(/@\w+/g) ?? ""}`.toLowerCase();
  // "Stripe will send the invoice" has the form of a commitment, but Stripe was not in the room.
  const isPresent = (name: string): boolean =>
    name === signal.author ||
    roll.includes(name.toLowerCase()) ||
    findPerson(name, signal.attendees ?? []) !== undefined;
  return outlineOf(text)
    .filter(({ isHeading }) => !isHeading)
    .flatMap((line) => [...outagesIn(line), ...hitsOf(line, signal)])
    .map((hit) => ({ ...hit, certain: hit.certain && isPresent(hit.assignee ?? "?") }));
}

/** Minutes mention many faults that are already tracked, so only an outage is taken from them. */
function outagesIn({ written, words }: Line): Hit[] {
  if (urgencyOfWords(words) !== "critical") return [];
  return sentencesOf(written)
    .filter(({ text }) => urgencyOfWords(text) === "critical" && reportsFault(text))
    .map(({ text, quote }) => ({
      role: "report",
      medium: "chat",
      title: statementTitle(text),
      quote,
      context: words,
      wording: text,
      certain: false,
    }));
}

function hitsOf({ written, words, topic, parents }: Line, signal: Signal): Hit[] {
  const { kind, author } = signal;
  const parentItem = parents.find(({ isItem }) => isItem)?.words;
  const writer =
    person(SAID_BY.exec(words)?.[1]) ?? sectionOwner(parents, signal) ?? (kind === "note" ? author : undefined);
  return sentencesOf(written).flatMap(({ text, quote }) =>
    notedAsks(text, kind === "note").flatMap((ask): Hit | [] => {
      const { work, who, name, firm } = ask;
      const assignee = who === "speaker" ? writer : name;
      const title = workTitle(work);
      const isWork = assignee ? firm || isLasting(work) : (firm || kind === "note") && isLasting(work);
      if (!isWork || (!assignee && !isSelfContained(title))) return [];
      return {
        role: "request",
        medium: "chat",
        title: isSelfContained(title) ? title : withTopic(title, [parentItem, leadIn(ask), topic]),
        quote,
        context: excerpt(`${topic}\n${written.trim()}`.trim()),
        wording: text,
        certain: firm,
        assignee,
        deadline: deadlineIn(work),
      };
    }),
  );
}

/** The notes of a stand-up have a section for each person. */
function sectionOwner(parents: Line[], { title }: Signal): string | undefined {
  if (!/stand-?up|daily/i.test(title)) return undefined;
  return parents.map(({ words }) => person(NAME_ALONE.exec(words)?.[1])).findLast(Boolean);
}

function notedAsks(sentence: string, takesOrders: boolean): RequestPhrase[] {
  const asks = asksIn(sentence);
  const assigned = asks.some(({ name }) => name) ? [] : assignmentIn(sentence);
  if (assigned.length > 0) return assigned;
  // In minutes, a line that reads as an order is more often the name of an agenda item.
  return asks.length > 0 ? asks : orderIn(sentence).filter(({ firm }) => firm || takesOrders);
}
