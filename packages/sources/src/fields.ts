import type { SignalField } from "@muster/schema";
import { memoize } from "es-toolkit";

/** Paths are written in the code, so there are few, and each is asked for again for every record. */
const keysOf = memoize((path: string) => path.split("."));

/** Lenient access to JSON of an outside shape: a missing or mistyped field is undefined. Paths have dots. */
export class Fields {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }

  get(path: string): unknown {
    let value = this.value;
    for (const key of keysOf(path)) {
      if (typeof value !== "object" || value === null) return undefined;
      value = (value as Record<string, unknown>)[key];
    }
    return value;
  }

  /** Whether all of these are there, if only as null. */
  has(...paths: string[]): boolean {
    return paths.every((path) => this.get(path) !== undefined);
  }

  /** The first of these that is there. */
  at(...paths: string[]): Fields {
    return new Fields(paths.map((path) => this.get(path)).find((value) => value !== undefined && value !== null));
  }

  /** The first of these that is a number or text that is not empty. */
  text(...paths: string[]): string | undefined {
    for (const path of paths) {
      const text = textOf(this.get(path));
      if (text) return text;
    }
    return undefined;
  }

  is(path: string): boolean {
    return this.get(path) === true;
  }

  /** A list's items. A lone value is a list of one. */
  list(path: string): Fields[] {
    const value = this.get(path) ?? [];
    return (Array.isArray(value) ? value : [value]).map((item) => new Fields(item));
  }

  /** The texts in a list, whose items are texts or objects that hold one under one of `inner`. */
  texts(path: string, ...inner: string[]): string[] {
    return this.list(path).flatMap((item) => textOf(item.value) || item.text(...inner) || []);
  }

  /** An object's keys and their texts. */
  entries(path: string): [string, string][] {
    const value = this.get(path);
    if (typeof value !== "object" || value === null) return [];
    return Object.entries(value).map(([key, item]) => [key, textOf(item) ?? JSON.stringify(item)]);
  }
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}

/** For each field of a signal, the keys of a record that it is read from. */
export type Origins = Partial<Record<SignalField, string[]>>;

/** The fields for which a record has no key at all, as when its asker chose others. A null says that one is empty. */
export function unsaidBy(record: Fields, origins: Origins): SignalField[] {
  return Object.entries(origins).flatMap(([field, keys]) =>
    keys.some((key) => record.has(key)) ? [] : (field as SignalField),
  );
}
