import { MusterError } from "@muster/schema";
import { attempt, isEqual } from "es-toolkit";
import { type Cutter, decode, type Intake } from "../intake.ts";
import { lineCounter, type Span } from "../text.ts";
import { dayOrderOf } from "../times.ts";
import { findHeader } from "./header.ts";
import { identityOf, rowDrafts } from "./layouts.ts";
import { cellsOf, placesOf, Row, type Table } from "./row.ts";

const NO_HEADER = 'This table has no column of tasks. Name one "Title" or "Summary" in its first row.';

export function read(intake: Intake): void {
  const text = intake.text();
  const { table: hinted, seen: earlier = "[]", continued } = intake.hints;
  const table: Table = hinted ? JSON.parse(hinted) : tableOf(text);
  const rowOf = rowReader(table, intake.zone);
  const seen = new Map<string, number>(JSON.parse(earlier));
  const origin = { file: intake.fileName, makeId: (row: Row) => `${identityOf(row)}-${count(row, seen)}` };
  const lineAt = lineCounter(text, intake.firstLine);
  for (const { start, end } of rowSpans(text, table.delimiter, continued ? 0 : (findHeader(text)?.start ?? 0))) {
    const raw = text.slice(start, end);
    intake.take({ line: lineAt(start), raw }, () => {
      const row = rowOf(raw);
      return row ? rowDrafts(row, origin) : [];
    });
  }
  intake.namedAfterFile("rows");
  if (!continued && intake.isEmpty) intake.warn("The table has no rows.");
}

export function cutter(opening: Uint8Array): Cutter | undefined {
  const top = decode(opening);
  if (!findHeader(top)) return undefined;
  const table = tableOf(top);
  const rowOf = rowReader(table, "UTC");
  const seen = new Map<string, number>();
  const lacksIds = !placesOf(table).has("id") && !placesOf(table).has("key");
  return {
    starts: (text) => rowSpans(text, table.delimiter, 0, true).map(({ start }) => start),
    hints({ bytes, first }) {
      // Rows alike in all but their place are numbered, so a part must know how many came before it.
      const earlier = new Map<string, number>();
      const text = lacksIds ? decode(bytes) : "";
      for (const { start, end } of rowSpans(text, table.delimiter, 0)) {
        const [, row] = attempt(() => rowOf(text.slice(start, end)));
        if (row && !earlier.has(identityOf(row))) earlier.set(identityOf(row), seen.get(identityOf(row)) ?? 0);
        if (row) count(row, seen);
      }
      const repeats = [...earlier].filter(([, times]) => times > 0);
      return { table: JSON.stringify(table), seen: JSON.stringify(repeats), continued: first ? "" : "true" };
    },
  };
}

function count(row: Row, seen: Map<string, number>): number {
  const identity = identityOf(row);
  const times = (seen.get(identity) ?? 0) + 1;
  seen.set(identity, times);
  return times;
}

function tableOf(text: string): Table {
  const header = findHeader(text);
  if (!header) throw new MusterError("invalid", NO_HEADER);
  const { delimiter } = header;
  const [span] = rowSpans(text, delimiter, header.start);
  const dates = text.matchAll(
    new RegExp(
      `(?<=[\\n${delimiter}] ?"?)\\d\\d?[/-]\\d\\d?[/-]\\d{2,4}\\b(?=[\\d: APMapm]{0,12}"?(?:[\\r\\n${delimiter}]|$))`,
      "g",
    ),
  );
  return {
    delimiter,
    names: cellsOf(text.slice(span?.start, span?.end), delimiter),
    order: dayOrderOf(dates.map(([date]) => date)),
  };
}

/** Gives nothing for an empty row, a footer or a header, which exports that were pasted together repeat. */
function rowReader(table: Table, zone: string): (raw: string) => Row | undefined {
  const places = placesOf(table);
  return (raw) => {
    const cells = cellsOf(raw, table.delimiter);
    if (!cells.some(Boolean) || isEqual(cells, table.names) || isFooter(cells)) return undefined;
    if (cells.slice(table.names.length).some(Boolean)) {
      const cause = `The row has ${cells.length} cells, and the header ${table.names.length}.`;
      throw new MusterError("invalid", `${cause} Put quotes around a cell that holds a "${table.delimiter}".`);
    }
    return new Row(cells, places, table.order, zone);
  };
}

/** A spreadsheet's row of sums, or the end of a Markdown fence. */
function isFooter(cells: string[]): boolean {
  const [first = "", ...rest] = cells.filter(Boolean);
  return /^(```|(grand )?totals?:?)$/i.test(first) && !rest.some((cell) => /\p{L}/u.test(cell));
}

/**
 * Finds the rows of a table, so that each is parsed alone and has its true line. A quote that is not closed where a
 * cell ends spoils only its own line, unless `mayContinue` says that the text may be cut short.
 */
function* rowSpans(text: string, delimiter: string, from: number, mayContinue = false): Generator<Span> {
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
