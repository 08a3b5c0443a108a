import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { preparedPath, stackPath } from "./layout.ts";

export function readRecord<Shape>(home: string, name: string): Shape | undefined {
  const path = stackPath(home, `${name}.json`);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

/** Writes a small file that only this user can read: whole or not at all, even if the power fails. */
export function writeRecord(home: string, name: string, value: object): void {
  const path = preparedPath(home, `${name}.json`);
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, JSON.stringify(value), { mode: 0o600, flush: true });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
