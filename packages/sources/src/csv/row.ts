import { addDays, MusterError } from "@muster/schema";
import { parse } from "csv-parse/sync";
import { type DayOrder, readTime } from "../times.ts";
import { type Column, columnOf, titleColumns } from "./header.ts";

/** What is known of a table from its opening. It travels with each part, as a hint. */
export interface Table {
  delimiter: string;
  names: string[];
  order?: DayOrder;
}

const PLACEHOLDER = /^(-+|–|—|n\/?a|none|null|tb[cd]|\?|unassigned)$/i;
/** Spreadsheets count days from here. */
const SERIAL_EPOCH = "1899-12-30";

export function cellsOf(row: string, delimiter: string): string[] {
  try {
    const options = { delimiter, record_delimiter: "\0\0", relax_quotes: true, ltrim: delimiter !== "\t" };
    return (parse(row.replaceAll("\0", "").trimEnd(), options)[0] ?? []).map((cell) => cell.trim());
  } catch {
    throw new MusterError("invalid", 'A quote is not closed. Inside a quoted cell, write " as "".');
  }
}

/** Where each column that Muster reads is. Jira repeats a column for each of its values. */
export function placesOf({ names }: Table): Map<Column | undefined, number[]> {
  return Map.groupBy(names.keys(), (index) => columnOf(names[index]));
}

export class Row {
  readonly #cells: string[];
  readonly #places: Map<Column | undefined, number[]>;
  readonly #order: DayOrder | undefined;
  readonly #zone: string;

  constructor(cells: string[], places: Map<Column | undefined, number[]>, order: DayOrder | undefined, zone: string) {
    this.#cells = cells;
    this.#places = places;
    this.#order = order;
    this.#zone = zone;
  }

  has(...columns: Column[]): boolean {
    return columns.every((column) => this.#places.has(column));
  }

  all(column: Column): string[] {
    const cells = (this.#places.get(column) ?? []).map((index) => this.#cells[index] ?? "");
    return cells.filter((cell) => cell && !PLACEHOLDER.test(cell));
  }

  text(column: Column): string | undefined {
    return this.all(column)[0];
  }

  /** The items of cells such as "bug, ui". */
  list(column: Column): string[] {
    return this.all(column).flatMap((cell) => cell.split(/[,;]/).map((item) => item.trim()));
  }

  get title(): string | undefined {
    return titleColumns.map((column) => this.text(column)).find(Boolean);
  }

  get body(): string {
    return this.all("body")
      .filter((cell) => cell !== this.title)
      .join("\n\n");
  }

  time(column: Column): string | undefined {
    const written = this.text(column);
    return written && this.readTime(written);
  }

  readTime(written: string): string {
    const [, days, fraction] = /^(\d{5})(?:[.,](\d+))?$/.exec(written) ?? [];
    if (!days) return readTime(written, this.#zone, this.#order);
    const date = addDays(SERIAL_EPOCH, Number(days));
    const clock = new Date(Math.round(Number(`0.${fraction ?? 0}`) * 86_400) * 1000).toISOString().slice(11, 19);
    return clock === "00:00:00" ? date : readTime(`${date}T${clock}`, this.#zone);
  }
}
