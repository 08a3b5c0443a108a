import type { IncomingSignal, Reading } from "@muster/schema";
import { uniq, uniqBy } from "es-toolkit";
import { type Arrival, admit, type Version } from "./ingest.ts";
import { idOfNotes, type Notes, partsOfNotesId } from "./notes.ts";
import { numberOf, type Row, renamerOfRows, tableOf } from "./rows.ts";

export type Arrived = Reading["signals"][number] & { arrival: Arrival };

/** The stored rows and notes that some arrivals could be versions of, or be mistaken for. */
export interface Known {
  rows: Row[];
  notes: Notes[];
}

export function isNumberedRow({ file, signal }: Arrived): boolean {
  return file?.holds === "rows" && signal.source === "csv" && tableOf(signal) !== "";
}

export function isDatedNotes({ file }: Arrived): boolean {
  return file?.holds === "notes";
}

function described({ signal, file, arrival }: Arrived): Row & Notes {
  return { ...signal, folder: file?.folder, added_by: arrival.added_by };
}

/** The latest version of each thing, found by keys, so that a file is not compared with all before it. */
class Index<Thing extends { id: string }> {
  readonly #byKey = new Map<string, Map<string, Thing>>();
  readonly #keysOf: (thing: Thing) => string[];

  constructor(things: Thing[], keysOf: (thing: Thing) => string[]) {
    this.#keysOf = keysOf;
    for (const thing of things) this.set(thing);
  }

  set(thing: Thing): void {
    for (const key of this.#keysOf(thing))
      this.#byKey.set(key, (this.#byKey.get(key) ?? new Map()).set(thing.id, thing));
  }

  like(things: Thing[]): Thing[] {
    const found = uniq(things.flatMap(this.#keysOf)).flatMap((key) => [...(this.#byKey.get(key)?.values() ?? [])]);
    return uniqBy(found, ({ id }) => id);
  }
}

function recogniseRows(arrived: Arrived[], known: Row[]): [Arrived, IncomingSignal][] {
  const index = new Index(known, (row) => [`#${numberOf(row)}`, row.title]);
  const parts = [...Map.groupBy(arrived, ({ file }) => file).values()];
  const tables = parts.flatMap((part) => [...Map.groupBy(part, ({ signal }) => tableOf(signal)).values()]);
  return tables.flatMap((table) => {
    const rows = table.map(described);
    const rename = renamerOfRows(rows, index.like(rows));
    for (const row of rows) index.set({ ...row, id: rename(row.id) });
    return table.map((row): [Arrived, IncomingSignal] => {
      const { id, blocked_by } = row.signal;
      return [row, { ...row.signal, id: rename(id), ...(blocked_by && { blocked_by: blocked_by.map(rename) }) }];
    });
  });
}

function recogniseNotes(arrived: Arrived[], known: Notes[]): [Arrived, IncomingSignal][] {
  const index = new Index(known, ({ id }) => [partsOfNotesId(id).date]);
  return arrived.map((one) => {
    const notes = described(one);
    const id = idOfNotes(notes, index.like([notes]));
    index.set({ ...notes, id });
    return [one, { ...one.signal, id }];
  });
}

/** Admits signals in order. Those that have no id but their file's name are first recognised by their content. */
export function admitAll(arrived: Arrived[], known: Known): Version[] {
  const recognised = new Map([
    ...recogniseRows(arrived.filter(isNumberedRow), known.rows),
    ...recogniseNotes(arrived.filter(isDatedNotes), known.notes),
  ]);
  return arrived.map((one) => {
    const version = admit({ ...one, signal: recognised.get(one) ?? one.signal }, one.arrival);
    // Outside the hash, since notes that have only moved are no new version.
    return isDatedNotes(one) ? { ...version, signal: { ...version.signal, folder: one.file?.folder } } : version;
  });
}
