import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";

/** Everything that the local stack keeps lies in one private folder, so the home's own permissions don't matter. */
export function stackPath(home: string, ...names: string[]): string {
  return resolve(home, "stack", ...names);
}

/** The same path, with its folders made, for a file that is about to be written. */
export function preparedPath(home: string, ...names: string[]): string {
  const path = stackPath(home, ...names);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return path;
}
