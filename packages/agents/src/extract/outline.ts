import { BULLET, excerpt, plain } from "./sentences.ts";

/** A line of notes, in its place among headings and nested lists. */
export interface Line {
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
    const line = { written, words, isItem, isHeading, parents: open, topic: open.at(-1)?.words ?? "", depth };
    if (words && (isHeading || isItem)) open = [...open, line];
    previous = written;
    return line;
  });
}
