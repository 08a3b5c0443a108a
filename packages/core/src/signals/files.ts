// What a file's earlier uploads mean for this one: its rows, notes and calendars have no ids that are known to last.
import { hash } from "node:crypto";
import { type Arrived, isDatedNotes, isNumberedRow, type Known } from "@muster/agents/ingest/files";
import { type Notes, partsOfNotesId } from "@muster/agents/ingest/notes";
import { numberOf, type Row, tableOf } from "@muster/agents/ingest/rows";
import type { CalendarListing, IncomingSignal } from "@muster/schema";
import { countBy, difference, intersection, maxBy, union, uniq, uniqBy } from "es-toolkit";
import type { SystemContext } from "../runtime/context.ts";
import { type SignalColumns, toSignal } from "./extract.ts";

/** So that a common title costs no more than another. */
const TABLES_COMPARED = 10;

/** Holds a lock until the transaction ends, so that two files of one name do not both take it. */
export async function loadKnown(context: SystemContext, arrived: Arrived[]): Promise<Known> {
  const rows = arrived.filter(isNumberedRow).map(({ signal }) => signal);
  const notes = arrived.filter(isDatedNotes).map(({ signal }) => partsOfNotesId(signal.id));
  if (!rows.length && !notes.length) return { rows: [], notes: [] };
  await context.store.locks.files();
  const [dates, titles] = [uniq(notes.map(({ date }) => date)), notes.map(({ title }) => title)];
  return {
    rows: rows.length ? await knownRows(context, rows) : [],
    notes: notes.length ? (await context.store.signals.notesOf(dates, titles)).map(toKnown) : [],
  };
}

function toKnown(row: SignalColumns & { added_by: string | null }): Row & Notes {
  return { ...toSignal(row), added_by: row.added_by };
}

async function knownRows({ store }: SystemContext, rows: IncomingSignal[]): Promise<Row[]> {
  const titled = await store.signals.csvRowsTitled(uniq(rows.map(({ title }) => title)));
  const numbered = titled.map(toKnown).filter(tableOf);
  const likeliest = Object.entries(countBy(numbered, tableOf))
    .sort(([, a], [, b]) => b - a)
    .slice(0, TABLES_COMPARED);
  const tables = likeliest.map(([table]) => table);
  const ids = rows.flatMap((row) => [row.id, ...tables.map((table) => `${table}#${numberOf(row)}`)]);
  const named = (await store.signals.csvRowsNamed(uniq(ids))).map(toKnown);
  return uniqBy([...named, ...numbered.filter((row) => tables.includes(tableOf(row)))], ({ id }) => id);
}

/** The same as Postgres's `md5`. */
function digest(text: string): string {
  return hash("md5", text);
}

/**
 * Takes out of the plans the events that a calendar's last export had and this one lacks. They stay stored, and come
 * back with an export or a new version that has them.
 */
export async function saveListing(
  { store }: SystemContext,
  listing: CalendarListing,
  added_by: string | null,
): Promise<void> {
  const [name, listed, exported_at] = [digest(listing.name), listing.ids.map(digest), listing.exported_at ?? null];
  await store.locks.files();
  const namesakes = await store.signals.calendarsNamed(name, added_by);
  // Two calendars may both be called "Calendar". Two exports of one have events in common.
  const inCommon = ({ events }: { events: string[] }): number => intersection(events, listed).length;
  const related = namesakes.filter((stored) => listing.unique || inCommon(stored) > 0);
  const last = maxBy(related, inCommon);
  // An export that is older than the last says nothing of what has been removed since.
  const isOlder = Boolean(last?.exported_at && exported_at && exported_at < last.exported_at);
  const isWhole = !isOlder && !listing.from && !listing.to;
  const events = isWhole ? listed : union(last?.events ?? [], listed);
  const latest = isOlder ? last?.exported_at : (exported_at ?? last?.exported_at);
  if (last) await store.signals.updateCalendar([{ id: last.id, events, exported_at: latest ?? null }]);
  else await store.signals.addCalendar([{ added_by, name, exported_at, events }]);
  if (isOlder) return;
  await store.signals.relistEvents(listed, added_by);
  const missing = difference(last?.events ?? [], listed);
  if (!last || !missing.length) return;
  await store.signals.unlistEvents(missing, added_by, last.id, listing.from ?? "", listing.to ?? "9999");
}
