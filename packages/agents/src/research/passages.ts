// The pieces of a source that are compared with a question, and what is quoted for each.
import type { Signal } from "@muster/schema";
import { takeWhile } from "es-toolkit";
import type { MailText } from "../extract/noise.ts";
import { type Line, outlineOf } from "../extract/outline.ts";
import { sentencesOf, unwrap } from "../language/sentences.ts";
import type { ResearchSource } from "./inquiry.ts";

/** About as much as the encoder reads at once. */
const PIECE_LENGTH = 200;
const TOPIC_LENGTH = 90;
const QUOTE_LENGTH = 560;
/** A list is not cut from the line that opens it, up to this length. */
const LIST_LENGTH = 1100;

type Readable = Pick<ResearchSource, "subject" | "text" | "isMixed" | "isThread">;

export function readableOf(
  { kind, title, body }: Pick<Signal, "kind" | "title" | "body">,
  mailText: MailText,
): Omit<Readable, "isThread"> {
  const isMixed = kind === "meeting";
  if (!body.trim()) return { subject: "", text: title, isMixed };
  return { subject: title, text: kind === "email" ? mailText(body, title) : body, isMixed };
}

export interface Passage<Source = ResearchSource> {
  source: Source;
  /** A sentence or a few, without markup. */
  text: string;
  /** The same, letter for letter. */
  written: string;
  /** Its source's title, and the headings and list items that it stands under, the nearest last. */
  topics: string[];
  /** The whole paragraph with its list. It is in the source from `start` on, letter for letter. */
  quote: string;
  start: number;
}

interface Piece {
  text: string;
  line: Line;
  start: number;
  end: number;
}

function piecesOf(text: string): Piece[] {
  const lines = outlineOf(unwrap(text));
  const pieces: Piece[] = [];
  for (const sentence of sentencesOf(text)) {
    const [last, line] = [pieces.at(-1), lines[sentence.block] as Line];
    const start = text.indexOf(sentence.quote, last?.end);
    const end = start + sentence.quote.length;
    if (last?.line === line && end - last.start <= PIECE_LENGTH)
      Object.assign(last, { text: `${last.text} ${sentence.text}`, end });
    else if (/[\p{L}\p{N}]/u.test(sentence.text)) pieces.push({ text: sentence.text, line, start, end });
  }
  return pieces;
}

/** The most pieces that a quote can hold. */
const NEAR = 30;

/** From where to where the text around a piece is quoted. */
function extentOf(pieces: Piece[], at: number, isMixed: boolean): [number, number] {
  const { line, start, end } = pieces[at] as Piece;
  const [before, after] = [pieces.slice(Math.max(0, at - NEAR), at).reverse(), pieces.slice(at + 1, at + NEAR)];
  let [from, to] = [start, end];
  const grow = (side: Piece[], length: number, belongs: (other: Line) => boolean): void => {
    for (const piece of takeWhile(side, (other) => belongs(other.line) || (other.start >= from && other.end <= to))) {
      if (Math.max(to, piece.end) - Math.min(from, piece.start) > length) return;
      [from, to] = [Math.min(from, piece.start), Math.max(to, piece.end)];
    }
  };
  const opensList = line.words.endsWith(":");
  grow(after, QUOTE_LENGTH, (other) => other === line);
  grow(before, QUOTE_LENGTH, (other) => other === line);
  grow(after, LIST_LENGTH, (other) => other.parents.includes(line) || (opensList && other.isItem));
  const parent = line.parents.at(-1);
  const isWithin = (other: Line): boolean => !isMixed || other === parent || other.parents.includes(parent as Line);
  for (const side of [after, before]) grow(side, QUOTE_LENGTH, isWithin);
  // A quote that ends where a list opens would leave out just what was asked.
  const last = after.findLast((piece) => piece.end <= to)?.line;
  if (last?.words.endsWith(":")) grow(after, LIST_LENGTH, (other) => other.isItem);
  return [from, to];
}

export function passagesOf<Source extends Readable>(source: Source): Passage<Source>[] {
  const pieces = piecesOf(source.text);
  return pieces.map(({ text, line, ...piece }, at) => {
    const [start, end] = extentOf(pieces, at, source.isMixed);
    const topics = [source.subject, ...line.parents.map(({ words }) => words)].filter(Boolean);
    return {
      source,
      text,
      written: source.text.slice(piece.start, piece.end),
      topics,
      quote: source.text.slice(start, end),
      start,
    };
  });
}

/** What the encoder reads of a conversation's passage. A reply seldom names its subject, so that stands before it. */
export function gistAt(talk: Passage<Readable>[], place: number): string {
  const { source, topics, text } = talk[place] as Passage<Readable>;
  const before = place > 0 ? talk[source.isThread ? 0 : place - 1]?.text : undefined;
  return [(topics.at(-1) ?? before)?.slice(0, TOPIC_LENGTH), text].filter(Boolean).join(" | ");
}
