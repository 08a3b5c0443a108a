import { type IncomingSignal, isClosed } from "@muster/schema";
import { areSameFile, overlap, suffixFor, withoutSuffix, wordsIn } from "./likeness.ts";

/** A row of a table of tasks, with the id `FILE#NUMBER`. */
export type Row = Pick<IncomingSignal, "id" | "title" | "body" | "state" | "assignee" | "due"> & {
  added_by: string | null;
};

/** A reworded title keeps at least this much of its words. */
const KEPT_BY_REWORDING = 0.8;

export function tableOf({ id }: Pick<Row, "id">): string {
  return id.slice(0, Math.max(0, id.lastIndexOf("#")));
}

export function numberOf({ id }: Pick<Row, "id">): string {
  return withoutSuffix(id.slice(id.lastIndexOf("#") + 1));
}

function isReworded(row: Row, known: Row): boolean {
  return (
    (row.body !== "" && row.body === known.body) ||
    overlap(wordsIn(row.title), wordsIn(known.title)) >= KEPT_BY_REWORDING
  );
}

function isUnchanged(row: Row, known: Row): boolean {
  return (["title", "body", "state", "assignee", "due"] as const).every((field) => row[field] === known[field]);
}

/** The known row for each of the rows that is a version of one, or nothing if this is another table. */
function match(rows: Row[], table: Row[]): Map<Row, Row> {
  const [byNumber, byTitle] = [Map.groupBy(table, numberOf), Map.groupBy(table, ({ title }) => title)];
  const matches = new Map<Row, Row>();
  const taken = new Set<Row>();
  const open = (): Row[] => rows.filter((row) => !matches.has(row));
  const sameNumber = (row: Row): Row[] => byNumber.get(numberOf(row)) ?? [];
  const pair = (find: (row: Row) => Row[]): void => {
    for (const row of open()) {
      const known = find(row).find((other) => !taken.has(other));
      if (!known) continue;
      matches.set(row, known);
      taken.add(known);
    }
  };
  pair((row) => sameNumber(row).filter(({ title }) => title === row.title));
  // Where rows are numbered by their place, adding or removing one renumbers the rest.
  const unsettled = new Set(open().map(numberOf));
  pair((row) =>
    (byTitle.get(row.title) ?? []).filter((known) => sameNumber(row).length > 0 || unsettled.has(numberOf(known))),
  );
  const isRenumbered = [...matches].some(([row, known]) => numberOf(row) !== numberOf(known));
  pair((row) => sameNumber(row).filter((known) => isReworded(row, known)));

  const unmatched = open().filter((row) => sameNumber(row).length > 0).length;
  if (unmatched > matches.size) return new Map();
  // In a member's own table the number alone tells a row, but no task is closed on that.
  if (!isRenumbered && unmatched < matches.size) {
    pair((row) =>
      sameNumber(row).filter(
        (known) =>
          withoutSuffix(tableOf(known)) === tableOf(row) &&
          known.added_by === row.added_by &&
          !isClosed(row.state) &&
          !isClosed(known.state),
      ),
    );
  }
  // Two checklists from one template differ in little but their names, so under another name nothing may change.
  const isSavedAgain = ([row, known]: [Row, Row]): boolean =>
    areSameFile(tableOf(row), tableOf(known)) || isUnchanged(row, known);
  return [...matches].every(isSavedAgain) ? matches : new Map();
}

/**
 * Gives the ids of a file's rows, and of those that they name, the ids that they have among the known rows. A file's
 * name does not tell its table: everyone has a `tasks.csv`, and a browser saves it again as `tasks (1).csv`.
 */
export function renamerOfRows(given: Row[], known: Row[]): (id: string) => string {
  const rows = [...new Map(given.map((row) => [row.id, row])).values()];
  const file = tableOf(rows[0] as Row);
  const tables = [...Map.groupBy(known, tableOf)]
    .map(([name, table]) => ({ name, matches: match(rows, table) }))
    .filter(({ matches }) => matches.size > 0)
    .sort((a, b) => b.matches.size - a.matches.size || Number(b.name === file) - Number(a.name === file));
  const ids = new Set(known.map(({ id }) => id));
  const isNameTaken = rows.some(({ id }) => ids.has(id));
  const table =
    tables[0]?.name ?? (isNameTaken ? file + suffixFor(rows.map(({ id, title }) => id + title).join()) : file);
  const inTable = (id: string): string => table + id.slice(file.length);
  const renamed = new Map(
    rows.map((row) => {
      const version = tables.find(({ matches }) => matches.has(row))?.matches.get(row);
      return [row.id, version?.id ?? inTable(row.id) + (ids.has(inTable(row.id)) ? suffixFor(row.title) : "")];
    }),
  );
  return (id) => renamed.get(id) ?? (tableOf({ id }) === file ? inTable(id) : id);
}
