import { type Arrived, isDatedNotes, isNumberedRow, type Known } from "@muster/agents/ingest/files";
import { type Notes, partsOfNotesId } from "@muster/agents/ingest/notes";
import { numberOf, type Row, tableOf } from "@muster/agents/ingest/rows";
import type { IncomingSignal } from "@muster/schema";
import { countBy, uniq, uniqBy } from "es-toolkit";
import type { Fragment } from "../legacy-sql.ts";
import { lock } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { SIGNAL_COLUMNS, type SignalColumns, toSignal } from "./rows.ts";

/** Rows of one title that are read, and tables that are compared, so that a common title costs no more than another. */
const ROWS_OF_A_TITLE = 10;
const TABLES_COMPARED = 10;

/** Holds a lock until the transaction ends, so that two files of one name do not both take it. */
export async function loadKnown(context: Context, arrived: Arrived[]): Promise<Known> {
  const [rows, notes] = [isNumberedRow, isDatedNotes].map((test) =>
    arrived.filter(test).map(({ signal }) => signal),
  ) as [IncomingSignal[], IncomingSignal[]];
  if (!rows.length && !notes.length) return { rows: [], notes: [] };
  await lock(context.sql, "files");
  return { rows: await knownRows(context, rows), notes: await knownNotes(context, notes) };
}

async function load({ sql }: Context, ids: Fragment): Promise<(Row & Notes)[]> {
  const rows = await sql<(SignalColumns & { added_by: string | null })[]>`
    select ${sql([...SIGNAL_COLUMNS])}, added_by from signals where id = any(array(${ids})) and owner is null order by id`;
  return rows.map((row) => ({ ...toSignal(row), added_by: row.added_by }));
}

async function knownRows(context: Context, rows: IncomingSignal[]): Promise<Row[]> {
  const { sql } = context;
  if (!rows.length) return [];
  const titled = await load(
    context,
    sql`
    select id from unnest(${uniq(rows.map(({ title }) => title))}::text[]) wanted (title), lateral (
      select id from signals where source = 'csv' and md5(title) = md5(wanted.title) order by id desc limit ${ROWS_OF_A_TITLE}) alike`,
  );
  const numbered = titled.filter(tableOf);
  const likeliest = Object.entries(countBy(numbered, tableOf))
    .sort(([, a], [, b]) => b - a)
    .slice(0, TABLES_COMPARED);
  const tables = likeliest.map(([table]) => table);
  const ids = rows.flatMap((row) => [row.id, ...tables.map((table) => `${table}#${numberOf(row)}`)]);
  const named = await load(context, sql`select id from signals where source = 'csv' and source_id = any(${uniq(ids)})`);
  return uniqBy([...named, ...numbered.filter((row) => tables.includes(tableOf(row)))], ({ id }) => id);
}

async function knownNotes(context: Context, notes: IncomingSignal[]): Promise<Notes[]> {
  if (!notes.length) return [];
  const parts = notes.map(({ id }) => partsOfNotesId(id));
  // "0" is the character after "/".
  return load(
    context,
    context.sql`
    select id from unnest(${uniq(parts.map(({ date }) => date))}::text[]) date, signals
    where source = 'notes' and source_id > date || '/' and source_id < date || '0'
      and left(split_part(source_id, '/', 3), 16) = any(${parts.map(({ title }) => title)})`,
  );
}
