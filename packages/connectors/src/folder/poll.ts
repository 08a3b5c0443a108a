import { stat } from "node:fs/promises";
import { limits, splitPaths } from "@muster/sources";
import { entriesAt } from "@muster/sources/split/entry";
import { pickBy, sumBy } from "es-toolkit";
import type { Page, Part, Poll } from "../poller.ts";

/** By path: the file's size and time when it was read. */
type Cursor = Record<string, string>;

/** A file that changed more recently may still be being written. */
const SETTLED_AFTER = 2000;

export async function* pollFolder(poll: Poll<{ path: string }, Cursor>): AsyncGenerator<Page<Cursor>> {
  const paths = new Set((await entriesAt([poll.settings.path])).map(({ name }) => name));
  const cursor = pickBy(poll.cursor ?? {}, (_, path) => paths.has(path)) as Cursor;
  let parts: Part[] = [];
  let imported = false;
  for (const path of paths) {
    const stamp = await settledStamp(path);
    if (!stamp || stamp === cursor[path]) continue;
    for await (const { progress, ...part } of splitPaths([path])) {
      parts.push(part);
      imported ||= progress.total > limits.partBytes;
      if (!isFull(parts)) continue;
      yield { parts, cursor, imported: true };
      parts = [];
    }
    cursor[path] = stamp;
  }
  yield { parts, cursor, imported };
}

async function settledStamp(path: string): Promise<string | undefined> {
  // An editor's file, or a link's target, may be gone again by now.
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile() || Math.abs(Date.now() - stats.mtimeMs) < SETTLED_AFTER) return undefined;
  return `${stats.size} ${stats.mtimeMs} ${stats.ino}`;
}

function isFull(parts: Part[]): boolean {
  return (
    sumBy(parts, ({ records }) => records) >= limits.partRecords ||
    sumBy(parts, ({ bytes }) => bytes.length) >= limits.partBytes
  );
}
