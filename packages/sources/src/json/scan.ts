import { limits } from "../limits.ts";
import type { Span } from "../lines.ts";

/** An object that lists records under one of these keys is only their envelope, unless it is a record itself. */
const LIST_KEY = /"(?:signals|issues|items|messages|tasks)"\s*:\s*\[(?=\s*[{\]])/y;
const RECORD_KEY = /"(?:id|source|title|action|type|object_kind)"\s*:/y;
const BETWEEN_RECORDS = /[^\s,[\u00EF\u00BB\u00BF]/g;
const STRUCTURE = /["{}[\]]/g;
const AFTER_STRING = /\s*[,:}\]]/y;
const ENVELOPE_REST = /\s*(?:\}|,\s*"[^"\n]{0,100}"\s*:)/y;

type Outcome = { end: number } | { list: number } | "broken";

/**
 * Finds the records of an array, JSON Lines, pages laid end to end, an envelope, or any run of records cut from those.
 * It checks only enough syntax to keep a broken record from swallowing its neighbours.
 */
export function* recordSpans(text: string): Generator<Span> {
  let start = search(text, BETWEEN_RECORDS, 0);
  while (start < text.length) {
    let end: number;
    if (text[start] === "]") {
      end = endOfList(text, start + 1);
    } else {
      const outcome = text[start] === "{" ? scanObject(text, start + 1) : "broken";
      if (outcome !== "broken" && "list" in outcome) {
        end = outcome.list;
      } else {
        end = outcome === "broken" ? endOfBroken(text, start) : outcome.end;
        yield { start, end };
      }
    }
    start = search(text, BETWEEN_RECORDS, end);
  }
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
        if (matchesAt(text, LIST_KEY, at)) return { list: LIST_KEY.lastIndex };
        mayBeEnvelope = !matchesAt(text, RECORD_KEY, at);
      }
      at = closingQuote(text, at);
      if (at === -1 || !matchesAt(text, AFTER_STRING, at + 1)) return "broken";
    } else if (mark === "{" || mark === "[") {
      if (open.at(-1) === "{" && markBefore(text, at) !== ":") return "broken";
      if (open.push(mark) > limits.jsonDepth) return "broken";
    } else if (open.pop() !== (mark === "}" ? "{" : "[")) {
      return "broken";
    } else if (open.length === 0) {
      return { end: at + 1 };
    }
  }
  return "broken";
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

/** Skips what is left of an envelope after its list, such as `, "total": 50}`. */
function endOfList(text: string, from: number): number {
  if (!matchesAt(text, ENVELOPE_REST, from)) return from;
  const outcome = scanObject(text, from);
  if (outcome === "broken") return from;
  return "list" in outcome ? outcome.list : outcome.end;
}

/** A broken record reaches to where the layout shows the next one: a line indented no deeper, or `},{`. */
function endOfBroken(text: string, start: number): number {
  const lead = /(?:^|\n)([ \t]*\[?)$/.exec(text.slice(Math.max(0, start - 40), start))?.[1];
  const isObject = text[start] === "{";
  const nextLine = `\\n[ \\t]{0,${(lead?.length ?? 0) + 1}}(?=\\{|\\]\\s*$)`;
  const nextInLine = isObject ? `(?<=\\}), ?(?=\\{)|\\n(?=\\{)` : ",\\s*(?=\\{)";
  const border = new RegExp(lead === undefined || lead.endsWith("[") ? `${nextLine}|${nextInLine}` : nextLine, "g");
  border.lastIndex = start + 1;
  return border.exec(text)?.index ?? text.length;
}
