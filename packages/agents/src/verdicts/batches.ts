// Which conversations a language model reads together.
import type { Passage } from "@muster/schema";
import { sortBy, sumBy } from "es-toolkit";
import type { Directory } from "../directory.ts";
import type { MailText } from "../extract/noise.ts";
import type { Message } from "../extract/parts.ts";
import { type Reading, readingOf } from "../extract/reading.ts";

/** A longer call would take minutes, and its reply would be cut off. */
const CHARACTERS_IN_A_CALL = 30_000;
/** Anything longer would use up a day's tokens, and is left to the built-in judge. */
const LONGEST_CONVERSATION = 300_000;
/** What a program wants is in its first lines. */
const LINES_OF_A_PROGRAM = 6;

/** A passage, and the number by which the model calls it. */
interface Line {
  passage: number;
  number: number;
}

/** A conversation, or as much of it as fits in a call. */
export interface Stretch {
  talk: Message[];
  reading: Reading;
  lines: Line[];
  isWhole: boolean;
}

export interface Batch {
  /** The member to whom it is private. */
  owner: string | null;
  /** Anyone can send mail, and under any name, so its verdicts reach less far. */
  isMail: boolean;
  stretches: Stretch[];
}

function passageAt({ reading }: Stretch, { passage }: Line): Passage {
  return reading.conversation.passages[passage] as Passage;
}

function sizeOf(stretch: Stretch): number {
  return sumBy(stretch.lines, (line) => passageAt(stretch, line).text.length + " [123] ".length);
}

function stretchOf(talk: Message[], mailText: MailText): Stretch {
  const reading = readingOf(talk, mailText);
  const { passages } = reading.conversation;
  const lines = passages.flatMap(({ automated, message }, passage) => {
    const isLate =
      automated && passage > LINES_OF_A_PROGRAM && passages[passage - LINES_OF_A_PROGRAM]?.message === message;
    return passage === 0 || isLate ? [] : { passage, number: 0 };
  });
  return { talk, reading, lines, isWhole: true };
}

function numbered(batch: Batch, stretches: Stretch[]): Batch {
  let number = 0;
  const renumber = (lines: Line[]): Line[] => lines.map(({ passage }) => ({ passage, number: ++number }));
  return { ...batch, stretches: stretches.map((stretch) => ({ ...stretch, lines: renumber(stretch.lines) })) };
}

/** Two batches of about half its size, or none if it is a single line. */
export function halvesOf(batch: Batch): Batch[] {
  const { stretches } = batch;
  const [only] = stretches;
  if (stretches.length > 1) {
    const half = sumBy(stretches, sizeOf) / 2;
    let middle = 1;
    for (let size = sizeOf(only as Stretch); size < half && middle < stretches.length - 1; middle++)
      size += sizeOf(stretches[middle] as Stretch);
    return [stretches.slice(0, middle), stretches.slice(middle)].map((some) => numbered(batch, some));
  }
  if (!only || only.lines.length < 2) return [];
  const middle = Math.ceil(only.lines.length / 2);
  const parts = [only.lines.slice(0, middle), only.lines.slice(middle)];
  return parts.map((lines) => numbered(batch, [{ ...only, lines, isWhole: false }]));
}

function withinLimit(batch: Batch): Batch[] {
  const isTooLong = sumBy(batch.stretches, sizeOf) > CHARACTERS_IN_A_CALL;
  return isTooLong ? halvesOf(batch).flatMap(withinLimit) : [batch];
}

/**
 * No batch mixes owners, or mail with other talk, or outsiders' mail with members'. Mail comes first, so that the
 * team's own talk has the last word on it.
 */
export function batchesOf(talks: Message[][], directory: Directory, mailText: MailText): Batch[] {
  const stretches = talks
    .filter((talk) => sumBy(talk, ({ signal }) => signal.body.length) <= 10 * LONGEST_CONVERSATION)
    .map((talk) => stretchOf(talk, mailText))
    .filter((stretch) => stretch.lines.length > 0 && sizeOf(stretch) <= LONGEST_CONVERSATION);
  const isMail = ({ talk }: Stretch): boolean => talk.some(({ signal }) => signal.kind === "email");
  const isOutside = ({ talk }: Stretch): boolean => talk.some(({ signal }) => !directory(signal.author ?? ""));
  const classOf = (stretch: Stretch): string =>
    `${isMail(stretch) ? Number(!isOutside(stretch)) : 2} ${stretch.talk[0]?.owner ?? ""}`;
  return sortBy([...Map.groupBy(stretches, classOf)], [([name]) => name]).flatMap(([, alike]) => {
    const [first] = alike as [Stretch];
    return withinLimit(numbered({ owner: first.talk[0]?.owner ?? null, isMail: isMail(first), stretches: [] }, alike));
  });
}

/** The messages that a stretch has lines of. One with no words of its own goes with the whole conversation. */
export function messagesOf(stretch: Stretch): Message[] {
  const { talk, reading, lines, isWhole } = stretch;
  const places = new Set(lines.flatMap((line) => reading.runs[passageAt(stretch, line).message] ?? []));
  return talk.filter((_, at) => isWhole || places.has(at));
}

/** Whether a quote begins in the part of a conversation that a stretch holds. */
export function holds(stretch: Stretch, quote: string): boolean {
  return stretch.isWhole || stretch.lines.some((line) => quote.startsWith(passageAt(stretch, line).quote));
}
