import type { Intake } from "./intake.ts";

/** What a format's module exports. */
export interface Reader {
  read(intake: Intake): void | Promise<void>;
  /** Present if a file can be cut between records. It is given the file's first few megabytes. */
  cutter?(opening: Uint8Array): Cutter | undefined;
}

export interface Cutter {
  /** The offsets at which records begin in `text`, which has a character for each byte and may end in mid-record. */
  starts(text: string): Iterable<number>;
  /** What a part needs from the rest of its file. */
  hints?(part: { bytes: Uint8Array; first: boolean }): Record<string, string>;
}

export interface Format {
  name: string;
  /** Judges by the first few kilobytes. The name only ever makes a file private. */
  recognises(head: string, name: string): boolean;
  /** Its records refer to each other, so its cutter must see the whole file. */
  needsWholeFile?: boolean;
  load(): Promise<Reader>;
}
