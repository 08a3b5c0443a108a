import { copyFileSync, existsSync, openSync, readFileSync, statSync, truncateSync } from "node:fs";
import { attempt } from "es-toolkit";
import { preparedPath, stackPath } from "./layout.ts";

const MAX_LOG_BYTES = 5 * 2 ** 20;
const TAIL_LINES = 8;

export function logPath(home: string, name: string): string {
  return stackPath(home, "logs", `${name}.log`);
}

export function openLog(home: string, name: string): number {
  trimLog(home, name);
  return openSync(preparedPath(home, "logs", `${name}.log`), "a", 0o600);
}

/** Keeps one older generation. It copies and truncates, because the writer holds the file open. */
export function trimLog(home: string, name: string): void {
  const path = logPath(home, name);
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) < MAX_LOG_BYTES) return;
  // With no room for a copy, the old lines go: the database needs that room more.
  attempt(() => copyFileSync(path, `${path}.1`));
  truncateSync(path);
}

/** The log's last lines, worded to end an error message. */
export function quoteLog(home: string, name: string): string {
  const path = logPath(home, name);
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  return `${path} ends with:\n${text.trimEnd().split("\n").slice(-TAIL_LINES).join("\n")}`;
}
