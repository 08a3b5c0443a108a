import { inert, oneLine, paint, type Style, screenWidth } from "./text.ts";
import { fit, widthOf, wrap } from "./width.ts";

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => string | number | null;
  style?: (row: Row) => Style | undefined;
  /** The widest that it may be. The one column with `fills` takes what the others leave. */
  most?: number;
  fills?: boolean;
  /** Left out on a screen narrower than this. */
  needs?: number;
}

const GAP = "  ";
const NARROWEST = 16;

/** `note` is a dim second line under the column that fills. A column that is empty throughout is left out. */
export function table<Row>(rows: Row[], allColumns: Column<Row>[], note?: (row: Row) => string): string {
  const screen = screenWidth();
  const columns = allColumns
    .filter(({ needs = 0 }) => needs <= screen)
    .map((column) => ({ ...column, texts: rows.map((row) => oneLine(String(column.cell(row) ?? ""))) }))
    .filter(({ texts }) => texts.some(Boolean))
    .map((column) => {
      const widest = column.texts.reduce((width, text) => Math.max(width, widthOf(text)), column.heading.length);
      return { ...column, width: Number.isFinite(screen) ? Math.min(widest, column.most ?? widest) : widest };
    });
  const span = (some: typeof columns): number => some.reduce((sum, { width }) => sum + width + GAP.length, 0);
  const filling = columns.find(({ fills }) => fills);
  const others = span(columns.filter((column) => column !== filling));
  if (filling) filling.width = Math.min(filling.width, Math.max(NARROWEST, screen - others));
  const indent = span(columns.slice(0, filling ? columns.indexOf(filling) : 0));

  const line = (cells: string[], styles: (Style | undefined)[]): string =>
    columns
      .map(({ width }, index) => {
        const [text, style] = [fit(cells[index] ?? "", width), styles[index]];
        return (style && text ? paint(style, text) : text) + " ".repeat(width - widthOf(text));
      })
      .join(GAP)
      .trimEnd();
  const heading = line(
    columns.map((column) => column.heading),
    columns.map(() => "dim"),
  );
  const body = rows.flatMap((row, index) => {
    const first = line(
      columns.map(({ texts }) => texts[index] ?? ""),
      columns.map(({ style }) => style?.(row)),
    );
    const second = oneLine(note?.(row) ?? "");
    return second ? [first, " ".repeat(indent) + paint("dim", fit(second, screen - indent))] : [first];
  });
  return [heading, ...body].filter(Boolean).join("\n");
}

/** A source's text, wrapped to the screen and indented. */
export function paragraph(text: string, indent = 2): string {
  return wrap(inert(text), screenWidth() - indent).replace(/^(?=.)/gm, " ".repeat(indent));
}

export function section(heading: string, lines: string[]): string {
  return lines.length ? [paint("bold", heading), ...lines].join("\n") : "";
}

export function sections(...parts: string[]): string {
  return parts.filter(Boolean).join("\n\n");
}
