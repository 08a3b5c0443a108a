import { MusterError, messageOf } from "@muster/schema";
import type { Cutter, Intake, Place } from "../intake.ts";
import { limits } from "../limits.ts";
import { lineCounter, type Span } from "../text.ts";

/** Hands over each JSON object of a delivery, and rejects whatever else lies among them. */
export function eachRecord(
  text: string,
  intake: Intake,
  visit: (record: Record<string, unknown>, place: Place) => void,
): void {
  const lineAt = lineCounter(text, intake.firstLine);
  for (const { start, end } of recordSpans(text)) {
    const place = { line: lineAt(start), raw: text.slice(start, end) };
    try {
      visit(parseObject(place.raw), place);
    } catch (error) {
      intake.reject(place, error);
    }
  }
}

export function cutter(): Cutter {
  return { starts: (text) => recordSpans(text, true).map(({ start }) => start) };
}

function parseObject(raw: string): Record<string, unknown> {
  if (!raw.startsWith("{")) throw new MusterError("invalid", "A record must be a JSON object, in { and }.");
  if (raw.length > limits.recordBytes) throw new MusterError("too_large", "The record is too large.");
  try {
    return JSON.parse(raw);
  } catch (error) {
    // The parser counts lines from the record's start, which would mislead beside the file's own line.
    throw new MusterError("invalid", `Broken JSON: ${messageOf(error).replace(/( in JSON)? at position .*/s, "")}.`);
  }
}

/** An object that lists records under one of these keys is only their envelope, unless it is a record itself. */
const LIST_KEY = /"(?:signals|issues|items|messages|tasks)"\s*:\s*\[(?=\s*[{\]])/y;
const RECORD_KEY = /"(?:id|source|title|action|type|object_kind)"\s*:/y;
const BETWEEN_RECORDS = /[^\s,[\u00EF\u00BB\u00BF]/g;
const STRUCTURE = /["{}[\]]/g;
const AFTER_STRING = /\s*(?:[,:}\]]|$)/y;
const ENVELOPE_REST = /\s*(?:\}|,\s*"[^"\n]{0,100}"?\s*(?::|$))/y;

type Outcome = { end: number; opensList?: boolean } | "broken" | "unfinished";

/**
 * Finds the records of an array, JSON Lines, pages laid end to end, an envelope, or any run of records cut from those.
 * It checks only enough syntax to keep a broken record from swallowing its neighbours. If the text
 * `mayContinue`, a record that reaches its end is the last, and is not searched for others.
 */
function* recordSpans(text: string, mayContinue = false): Generator<Span> {
  let start = search(text, BETWEEN_RECORDS, 0);
  while (start < text.length) {
    const endsList = text[start] === "]";
    const outcome = endsList ? scanAfterList(text, start + 1) : scanRecord(text, start);
    if (outcome === "unfinished" && mayContinue) return endsList ? undefined : yield { start, end: text.length };
    let end = start + 1;
    if (typeof outcome !== "string") end = outcome.end;
    else if (!endsList) end = endOfBroken(text, start);
    if (!endsList && (typeof outcome === "string" || !outcome.opensList)) yield { start, end };
    start = search(text, BETWEEN_RECORDS, end);
  }
}

function scanRecord(text: string, start: number): Outcome {
  return text[start] === "{" ? scanObject(text, start + 1) : "broken";
}

/** Skips what is left of an envelope after its list, such as `, "total": 50}`. */
function scanAfterList(text: string, from: number): Outcome {
  return matchesAt(text, ENVELOPE_REST, from) ? scanObject(text, from) : { end: from };
}

function search(text: string, pattern: RegExp, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : text.length;
}

function matchesAt(text: string, pattern: RegExp, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

/** Scans from inside an object to its end, or to the list that it is the envelope of. */
function scanObject(text: string, from: number): Outcome {
  const open = ["{"];
  let mayBeEnvelope = true;
  for (let at = search(text, STRUCTURE, from); at < text.length; at = search(text, STRUCTURE, at + 1)) {
    const mark = text[at];
    if (mark === '"') {
      if (mayBeEnvelope && open.length === 1) {
        if (matchesAt(text, LIST_KEY, at)) return { end: LIST_KEY.lastIndex, opensList: true };
        mayBeEnvelope = !matchesAt(text, RECORD_KEY, at);
      }
      at = closingQuote(text, at);
      if (at === -1) return "unfinished";
      if (!matchesAt(text, AFTER_STRING, at + 1)) return "broken";
    } else if (mark === "{" || mark === "[") {
      if (open.at(-1) === "{" && markBefore(text, at) !== ":") return "broken";
      if (open.push(mark) > limits.jsonDepth) return "broken";
    } else if (open.pop() !== (mark === "}" ? "{" : "[")) {
      return "broken";
    } else if (open.length === 0) {
      return { end: at + 1 };
    }
  }
  return "unfinished";
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return -1;
}

function markBefore(text: string, offset: number): string | undefined {
  let at = offset - 1;
  while (text.charCodeAt(at) <= 32) at--;
  return text[at];
}

/** A broken record reaches to where the layout shows the next one: a line indented no deeper, or `},{`. */
function endOfBroken(text: string, start: number): number {
  const lead = /(?:^|\n)([ \t]*\[?)$/.exec(text.slice(Math.max(0, start - 40), start))?.[1];
  const isObject = text[start] === "{";
  const nextLine = `\\n[ \\t]{0,${(lead?.length ?? 0) + 1}}(?=\\{|\\]\\s*$|\\[\\s{0,20}\\{)`;
  const nextInLine = isObject ? `(?<=\\}), ?(?=\\{)|\\n(?=\\{)` : ",\\s*(?=\\{)";
  const border = new RegExp(lead === undefined || lead.endsWith("[") ? `${nextLine}|${nextInLine}` : nextLine, "g");
  border.lastIndex = start + 1;
  return border.exec(text)?.index ?? text.length;
}
