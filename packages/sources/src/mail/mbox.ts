import type { Cutter, Intake } from "../intake.ts";
import { limits } from "../limits.ts";
import { asLatin1, lineCounter } from "../text.ts";

/** Not every program escapes a body's "From ", so a border also needs a time, and a header after it. */
const BORDER = /(?<=^|\n|^\xEF\xBB\xBF)From (?=(?:[^\n]{0,300}\d:\d\d[^\n]{0,50}|\S{0,300} ?\r?)\n[\w-]{1,100}:)/g;
const DELIVERED = /(\w{3}) +(\d+) (\d\d:\d\d(?::\d\d)?) (?:([+-]\d{4}) )?(\d{4})/;

function starts(text: string): number[] {
  return Array.from(text.matchAll(BORDER), ({ index }) => index);
}

export function cutter(): Cutter {
  return { starts };
}

export async function read(intake: Intake): Promise<void> {
  const { mailDrafts } = await import("./message.ts");
  const { bytes } = intake.delivery;
  const text = asLatin1(bytes);
  const lineAt = lineCounter(text, intake.firstLine);
  const borders = [0, ...starts(text).slice(1)];
  for (const [index, start] of borders.entries()) {
    const end = borders[index + 1] ?? text.length;
    const place = { line: lineAt(start), raw: bytes.subarray(start, end) };
    const headersAt = text.indexOf("\n", text.indexOf("From ", start)) + 1;
    const message = Buffer.from(text.slice(headersAt, end).replace(/\n>(>*From )/g, "\n$1"), "latin1");
    try {
      const drafts = await mailDrafts(message, deliveryTime(text.slice(start, headersAt)), intake);
      // A mail this large is mostly attachments, and storing them would take several times their size in memory.
      intake.take({ ...place, raw: place.raw.subarray(0, limits.partBytes) }, () => drafts);
    } catch (error) {
      intake.reject(place, error);
    }
  }
}

function deliveryTime(fromLine: string): string | undefined {
  const [found, month, day, time, offset = "UTC", year] = DELIVERED.exec(fromLine.slice(0, 400)) ?? [];
  return found && `${day} ${month} ${year} ${time} ${offset}`;
}
