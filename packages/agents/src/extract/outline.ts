import { BULLET, excerpt, plain } from "../language/sentences.ts";

/** A line of a text, in its place among headings and nested lists. */
export interface Line {
  written: string;
  /** Without bullet or markup. */
  words: string;
  isItem: boolean;
  isHeading: boolean;
  /** It is a row of a table, below the head. */
  isRow: boolean;
  /** The headings and list items that it stands under, the nearest last. */
  parents: Line[];
  /** A line stands under the nearest earlier one of less depth. */
  depth: number;
}

/** Below Markdown's six levels of heading come a line that ends in a colon or is bold, and then lists. */
const LABEL_DEPTH = 7;
const TEXT_DEPTH = 8;

export function outlineOf(text: string): Line[] {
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
    const isRow = start.startsWith("|") && previous.startsWith("|");
    const line = { written, words, isItem, isHeading, isRow, parents: open, depth };
    if (words && (isHeading || isItem)) open = [...open, line];
    previous = written;
    return line;
  });
}

const ACTIONS = "(?:action(?: items?| points?|s)?|next steps?|to[ -]?dos?|follow[ -]?ups?|tasks)";
const HEADING = new RegExp(`^(?:\\d\\. |(?:new|open|agreed|my) )?${ACTIONS}(?: (?:from|for|and|&) .{1,40})?:?$`, "i");
export const MARKER = new RegExp(`^\\[?(?:${ACTIONS}|AI)(?: \\([^()]{1,40}\\))?(?::|\\]| -) ?(?=\\S)`, "i");
export const CHECKBOX = /^\[[ x]\] ?/i;
const CLOSED = "(?:done|completed?|cancell?ed|dropped)";
/** The ways to mark an item as finished without a checkbox. */
const CROSSED_OFF = new RegExp(
  `^~~[^~]*~~\\W*$|^\\W{0,3}${CLOSED}(?:[:\\])]| -)|(?:[([]|[:—–-] )\\**${CLOSED}\\W{0,4}$|(?:✅|✔️?|✓|:white_check_mark:)$`,
  "i",
);
/** A heading within a list of action items that gives them to one person. */
const NAME_ALONE = /^(?:\p{Lu}[\p{Ll}'-]{1,20}(?: \p{Lu}[\p{Ll}'-]{1,20})?|@[\w.-]+):?$/u;

function opensList({ words, isItem }: Line): boolean {
  // The bullet "Next steps for the launch" is a point of the agenda, and "Action item:" an empty slot of a template.
  return HEADING.test(words) && !(isItem && / for /.test(words)) && !/^action item:$/i.test(words);
}

/** Whether its writer has marked a line as an action item. */
export function isListed(line: Line): boolean {
  const { words, isItem, isHeading, parents } = line;
  if (opensList(line) || NAME_ALONE.test(words)) return false;
  if (MARKER.test(words.replace(CHECKBOX, ""))) return true;
  const heading = parents.findLastIndex(opensList);
  // What is nested under an item is its detail.
  const isDetail = parents.slice(heading + 1).some((parent) => parent.isItem && !NAME_ALONE.test(parent.words));
  return heading >= 0 && !isDetail && !isHeading && (isItem || line.isRow);
}

export function boxOf({ written, words, isItem }: Line): "open" | "ticked" | undefined {
  if (/^\[x\]/i.test(words) || (isItem && CROSSED_OFF.test(excerpt(written.trim(), 1000).replace(BULLET, ""))))
    return "ticked";
  return CHECKBOX.test(words) ? "open" : undefined;
}
