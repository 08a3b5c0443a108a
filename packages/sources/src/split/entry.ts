import { createReadStream, type Stats, statSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Delivery, MusterError, messageOf } from "@muster/schema";

/** A delivery, with an estimate of the signals in it, and the bytes read so far of all that there are. */
export type Part = Delivery & { records: number; progress: { done: number; total: number } };

/** A file on disk, in a zip or in memory. */
export interface Entry {
  name: string;
  /** 0 if it is not known. */
  size: number;
  /** Set if it is on disk, where a zip can be read without holding it. */
  path?: string;
  open(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** A file near it, by a path from its folder. */
  near?(relative: string): Entry | undefined;
}

/** A part before it is known how far along it is; `read` counts within its entry, and is all of it if absent. */
export type Piece = Delivery & { records: number; read?: number };

/** Stands for what could not be split, so that it is reported with the other rejects. */
export function refusal(name: string, cause: string, line?: number): Piece {
  return { name, bytes: new Uint8Array(), line, hints: { refused: cause }, records: 1 };
}

/** Hidden files, and what an operating system, an editor or a package manager leaves in folders. */
export function isLitter(fileName: string): boolean {
  return /^(\.|~\$|__MACOSX$|node_modules$|thumbs\.db$|desktop\.ini$|Icon\r$)|(~|:Zone\.Identifier)$/i.test(fileName);
}

const CHUNK_BYTES = 1 << 20;

/** The files at these paths, in a stable order. A path that is not there fails before anything is read. */
export async function entriesAt(paths: string[]): Promise<Entry[]> {
  const seen = new Set<string>();
  const entries: Entry[] = [];
  for (const path of paths) {
    if (path === "-") entries.push({ name: "standard input", size: 0, open: () => process.stdin });
    else for await (const entry of walk(path, await statOfNamed(path), seen)) entries.push(entry);
  }
  return entries;
}

function statOfNamed(path: string): Promise<Stats> {
  return stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw new MusterError("invalid", `${path} cannot be read: ${messageOf(error)}`);
    throw new MusterError("not_found", `There is no file or folder at ${path}. Check the path.`);
  });
}

async function* walk(path: string, stats: Stats, seen: Set<string>): AsyncGenerator<Entry> {
  if (!stats.isDirectory()) return yield fileEntry(path, stats);
  // Links may lead in a circle.
  const real = await realpath(path);
  if (seen.has(real)) return;
  seen.add(real);
  for (const name of (await readdir(path)).filter((name) => !isLitter(name)).sort()) {
    const child = join(path, name);
    try {
      const childStats = await stat(child);
      if (childStats.isFile() || childStats.isDirectory()) yield* walk(child, childStats, seen);
    } catch (error) {
      yield unreadable(child, error);
    }
  }
}

function fileEntry(path: string, stats: Stats): Entry {
  return {
    name: path,
    size: stats.size,
    path: stats.isFile() ? path : undefined,
    open: () => createReadStream(path, { highWaterMark: Math.min(CHUNK_BYTES, stats.size || CHUNK_BYTES) }),
    near(relative) {
      const other = join(dirname(path), relative);
      const otherStats = statSync(other, { throwIfNoEntry: false });
      return otherStats?.isFile() ? fileEntry(other, otherStats) : undefined;
    },
  };
}

/** Fails in its turn, so that the rest of its folder goes on. */
function unreadable(name: string, error: unknown): Entry {
  return {
    name,
    size: 0,
    open() {
      throw error;
    },
  };
}
