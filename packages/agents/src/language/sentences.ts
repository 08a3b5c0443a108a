import { oneOf } from "./pattern.ts";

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

/** A line that opens something of its own: an item, a heading, a table's row, a turn or a field. */
const OPENING = String.raw`[ \t]{0,16}(?:[-*+•◦#|>]|\d{1,2}[.)]\s|[@\p{L}][\p{L}\d ._-]{0,30}:\s)`;
/** The line before is long and unfinished. Where a capital follows, it must be as long as a mail program makes it. */
const WRAPPED = new RegExp(
  String.raw`\n(?<=[\p{L}\d,'"\x60)] ?\n)(?!${OPENING})${oneOf(
    String.raw`(?<=[^\n]{50}\n)(?=[ \t]{0,16}(?:[\p{Ll}(]|I\b))`,
    String.raw`(?<=(?:^|\n)(?!${OPENING})[^\n]{60,80}\n)(?=\S)`,
  )}`,
  "gu",
);

/** Without the line breaks that stand inside a sentence, and as long as before. */
export function unwrap(text: string): string {
  return text.replace(WRAPPED, " ");
}

export function sentencesOf(text: string): Sentence[] {
  const unwrapped = unwrap(text);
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

/** One sentence of a transcript. */
export interface Utterance {
  speaker: string;
  quote: string;
  /** Without "um" and stutter. */
  text: string;
}

const HESITATION = /\b(?:u[hm]+|erm?|mm+|hmm+)\b[,.]? ?|, you know,|\.{3} ?/gi;
const STUTTER = /\b([a-z]{1,12})(?: \1\b)+/gi;
const TURN = /^(?:[[(]?[\d:.]{4,12}[\])]? )?([\p{L}@][\p{L}\d .'’@_-]{0,50}?)(?: \([^()]{1,30}\))?: +(.*)/u;

/** The sentences of a transcript in spoken order, or nothing if the text is no transcript. */
export function utterancesOf(text: string): Utterance[] | undefined {
  const lines = text.split("\n").filter((line) => line.trim());
  const turns = lines.map((line) => TURN.exec(line));
  if (turns.filter(Boolean).length <= lines.length / 2) return undefined;
  let speaker = "";
  return lines.flatMap((line, index) => {
    speaker = turns[index]?.[1] ?? speaker;
    return sentencesOf(turns[index]?.[2] ?? line).map(({ quote, text }) => ({
      speaker,
      quote,
      text: text.replace(HESITATION, "").replace(STUTTER, "$1").trim(),
    }));
  });
}
