import type { Cutter } from "../format.ts";
import { formatOf } from "../formats.ts";
import { inMegabytes, limits } from "../limits.ts";
import { asLatin1, lineCounter } from "../lines.ts";
import { type Piece, refusal } from "./entry.ts";
import type { Window } from "./window.ts";

const TOO_LARGE = `It is larger than ${inMegabytes(limits.recordBytes)}, the most for one record or document.`;
const SHOWN_OF_UNKNOWN = 4096;

/** Cuts one file at the borders of its records, holding only a few megabytes of it at a time. */
export async function* cutFile(name: string, window: Window): AsyncGenerator<Piece> {
  const format = formatOf(window.bytes);
  if (!format) {
    yield { name, bytes: Buffer.from(window.take(SHOWN_OF_UNKNOWN)), records: 1 };
    return;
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
  let line = 1;
  let skipping = false;
  while (window.bytes.length > 0) {
    const text = asLatin1(window.bytes);
    const lineAt = lineCounter(text, line);
    const starts = [...cutter.starts(text)];
    let cutAt = 0;
    if (skipping) {
      cutAt = window.take(starts.find((start) => start > 0) ?? text.length).length;
      skipping = cutAt === text.length;
    } else {
      for (const { end, records } of batches(starts, window.ended ? text.length : undefined)) {
        const first = window.offset === 0;
        const bytes = window.take(end - cutAt);
        const hints = cutter.hints?.({ bytes, first });
        yield { name, bytes, line: lineAt(cutAt), hints, records, read: window.offset };
        cutAt = end;
      }
    }
    if (cutAt === 0 && text.length > limits.recordBytes) {
      yield refusal(name, TOO_LARGE, line);
      cutAt = window.take(text.length).length;
      skipping = true;
    }
    line = lineAt(cutAt);
    await window.fill(Math.min(Math.max(limits.partBytes, 2 * window.bytes.length), limits.recordBytes));
  }
}

/** Groups records into parts. Until the file's end is known, the last record may be unfinished, and is left. */
function* batches(starts: number[], fileEnd?: number): Generator<{ end: number; records: number }> {
  const ends = fileEnd === undefined ? starts.slice(1) : [...starts.slice(1), fileEnd];
  let from = 0;
  let records = 0;
  for (const [index, end] of ends.entries()) {
    records++;
    const nextEnd = ends[index + 1] ?? Number.POSITIVE_INFINITY;
    if (records < limits.partRecords && nextEnd - from <= limits.partBytes) continue;
    yield { end, records };
    from = end;
    records = 0;
  }
}
