import { hash } from "node:crypto";
import { intersection } from "es-toolkit";
import { distinctWords } from "../language/words.ts";

export function wordsIn(text: string): string[] {
  return distinctWords(text.toLowerCase());
}

/** The share of the shorter list that the other has too. */
export function overlap(a: string[], b: string[]): number {
  return intersection(a, b).length / Math.max(1, Math.min(a.length, b.length));
}

/** Whether one file may be the other saved again: `sheet (1).csv`, `Copy of sheet.csv`, `sheet-2027-01-04.csv`. */
export function areSameFile(a: string, b: string): boolean {
  const wordsOf = (name: string): string[] => wordsIn(name.replace(/\.[^.]*$/, "").replace(/\p{N}/gu, " "));
  const [one, other] = [wordsOf(a), wordsOf(b)];
  return one.length + other.length === 0 || overlap(one, other) === 1;
}

/** Ends an id that would otherwise be another thing's. */
export function suffixFor(content: string): string {
  return `~${hash("sha1", content).slice(0, 8)}`;
}

export function withoutSuffix(id: string): string {
  return id.replace(/~[\da-f]{8}$/, "");
}
