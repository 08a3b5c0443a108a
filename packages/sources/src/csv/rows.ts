import type { Span } from "../lines.ts";

/**
 * Finds the rows of a table, so that each is parsed alone and has its true line. A quote that is not closed where a
 * cell ends spoils only its own line, unless `mayContinue` says that the text may be cut short.
 */
export function* rowSpans(text: string, delimiter: string, from: number, mayContinue = false): Generator<Span> {
  const marks = new RegExp(`\\n|(?<=^|[\\n${delimiter}] ?)"`, "g");
  let start = from;
  marks.lastIndex = from;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (mark[0] === "\n") {
      yield { start, end: mark.index };
      start = mark.index + 1;
      continue;
    }
    const close = closingQuote(text, mark.index);
    if (close === -1 && mayContinue) break;
    if (close !== -1 && `${delimiter}\r\n `.includes(text[close + 1] ?? "\n")) marks.lastIndex = close + 1;
  }
  if (start < text.length) yield { start, end: text.length };
}

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at !== -1 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}
