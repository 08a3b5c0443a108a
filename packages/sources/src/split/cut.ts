import { formatOf, HEAD_BYTES } from "../formats.ts";
import type { Cutter } from "../intake.ts";
import { inMegabytes, limits } from "../limits.ts";
import { asLatin1, LINE_FEED } from "../text.ts";
import { type Piece, refusal } from "./entry.ts";

const TOO_LARGE = `It is larger than ${inMegabytes(limits.recordBytes)}, the most for one record or document.`;

const LONGEST_BORDER = 1024;

/** Cuts one file at the borders of its records, holding only a few megabytes of it at a time. */
export async function* cutFile(name: string, window: Window): AsyncGenerator<Piece> {
  const format = formatOf(name, window.bytes);
  if (!format) {
    // It will only be rejected, so this is enough to judge it by again.
    return yield { name, bytes: Buffer.from(window.take(HEAD_BYTES)), records: 1 };
  }
  const reader = await format.load();
  if (format.needsWholeFile) await window.fill(limits.recordBytes);
  // Borders are found in the bytes, which in UTF-16 have a NUL beside each ASCII character.
  const cutter = window.bytes.subarray(0, 16).includes(0) ? undefined : reader.cutter?.(window.bytes);
  if (cutter && (window.ended || !format.needsWholeFile)) {
    for await (const piece of cutRecords(name, window, cutter)) {
      yield { ...piece, hints: { format: format.name, ...piece.hints } };
    }
    return;
  }
  await window.fill(limits.recordBytes);
  yield window.ended ? { name, bytes: window.bytes, records: 1 } : refusal(name, TOO_LARGE);
}

async function* cutRecords(name: string, window: Window, cutter: Cutter): AsyncGenerator<Piece> {
  while (window.bytes.length > 0) {
    const { offset, bytes: held } = window;
    for (const { length, records } of batches([...cutter.starts(asLatin1(held))], window)) {
      const { line, offset: start } = window;
      const bytes = window.take(length);
      yield { name, bytes, line, hints: cutter.hints?.({ bytes, first: start === 0 }), records, read: window.offset };
    }
    if (window.offset === offset && held.length > limits.recordBytes) {
      yield { ...refusal(name, TOO_LARGE, window.line), read: offset };
      await skipRecord(window, cutter);
    }
    await window.fill(Math.min(Math.max(limits.partBytes, 2 * window.bytes.length), limits.recordBytes));
  }
}

/** Groups records into parts. Until the file has ended, the last record may be unfinished, and is left. */
function batches(starts: number[], { bytes, ended }: Window): { length: number; records: number }[] {
  const ends = ended ? [...starts.slice(1), bytes.length] : starts.slice(1);
  const parts = [];
  let from = 0;
  let records = 0;
  for (const [index, end] of ends.entries()) {
    records++;
    const nextEnd = ends[index + 1] ?? Number.POSITIVE_INFINITY;
    if (records < limits.partRecords && nextEnd - from <= limits.partBytes) continue;
    parts.push({ length: end - from, records });
    from = end;
    records = 0;
  }
  return parts;
}

async function skipRecord(window: Window, cutter: Cutter): Promise<void> {
  let next: number | undefined;
  while (next === undefined && !window.ended) {
    window.take(window.bytes.length - LONGEST_BORDER);
    await window.fill(limits.partBytes);
    next = [...cutter.starts(asLatin1(window.bytes))].find((start) => start > 0);
  }
  window.take(next ?? window.bytes.length);
}

/** The unread beginning of a stream. */
export class Window {
  bytes = Buffer.alloc(0);
  ended = false;
  /** How many bytes came before it. */
  offset = 0;
  /** The line on which it begins. */
  line = 1;
  readonly #chunks: AsyncGenerator<Uint8Array>;

  constructor(stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>) {
    this.#chunks = (async function* () {
      yield* stream;
    })();
  }

  /** Reads until it holds more than `size` bytes or the stream ends. */
  async fill(size: number): Promise<void> {
    const chunks: Uint8Array[] = [this.bytes];
    let held = this.bytes.length;
    while (held <= size && !this.ended) {
      const next = await this.#chunks.next();
      this.ended = next.done === true;
      if (next.done) break;
      chunks.push(next.value);
      held += next.value.length;
    }
    if (chunks.length > 1) this.bytes = Buffer.concat(chunks);
  }

  take(length: number): Buffer {
    const taken = this.bytes.subarray(0, length);
    this.bytes = this.bytes.subarray(length);
    this.offset += taken.length;
    for (let at = taken.indexOf(LINE_FEED); at !== -1; at = taken.indexOf(LINE_FEED, at + 1)) this.line++;
    return taken;
  }

  async close(): Promise<void> {
    await this.#chunks.return(undefined);
  }
}
