import type { Delivery } from "@muster/schema";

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
