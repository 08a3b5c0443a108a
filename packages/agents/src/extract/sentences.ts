export interface Sentence {
  /** As written, and so fit to quote. */
  quote: string;
  /** On one line and without markup. */
  text: string;
  /** Counts paragraphs and list items. */
  block: number;
  /** It opens an item of a list. */
  isItem: boolean;
}

/** Longer runs are logs or data, of which only the start is read. */
const LONGEST = 600;

export const BULLET = /^\s{0,16}(?:[-*+•◦]|\d{1,2}[.)])\s+/;

const SENTENCE_END =
  /(?<=[.!?]["”')]?)(?<!\b(?:[Ee]\.g|[Ii]\.e|vs|etc|approx|Mr|Mrs|Ms|Dr|Inc|No|[ap]\.m|[A-Z]|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.|\.\.)\s+|(?<=[。！？])/;

/** A line break inside a sentence: the line before is long and unfinished, and the next is no list item. */
const WRAPPED = /(?<=[^\n]{50}[\p{L}\d,])\n(?=[\p{Ll}(]|I\b)/gu;

export function sentencesOf(text: string): Sentence[] {
  const unwrapped = text.replace(WRAPPED, " ");
  const sentences: Sentence[] = [];
  let position = 0;
  unwrapped.split("\n").forEach((line, block) => {
    for (const piece of line.replace(BULLET, "").split(SENTENCE_END)) {
      const words = excerpt(piece.trim(), LONGEST);
      if (!words) continue;
      position = Math.max(position, unwrapped.indexOf(piece.trim(), position));
      sentences.push({
        quote: text.slice(position, position + words.length),
        text: plain(words),
        block,
        isItem: sentences.at(-1)?.block !== block && BULLET.test(line),
      });
      position += words.length;
    }
  });
  return sentences;
}

/** The start of a text, cut between characters. */
export function excerpt(text: string, length = 1500): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

/** The words of a line of Markdown or chat. */
export function plain(text: string): string {
  return text
    .replace(/\[([^[\]]{1,200})\]\([^()\s]{1,400}\)/g, "$1")
    .replace(
      /\*+|~~|(?<!\w)__|__(?!\w)|(?<![\w:]):[a-z_+-][a-z\d_+-]{0,30}:(?!\w)|\p{Extended_Pictographic}\ufe0f?/gu,
      "",
    )
    .replace(/(?<!\S)_([^_\n]{1,200})_(?!\w)/g, "$1")
    .normalize()
    .replaceAll("’", "'")
    .replace(/\s+/g, " ")
    .trim();
}
