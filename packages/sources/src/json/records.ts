import { MusterError, messageOf } from "@muster/schema";
import type { Cutter } from "../format.ts";
import type { Intake, Place } from "../intake.ts";
import { limits } from "../limits.ts";
import { lineCounter } from "../lines.ts";
import { recordSpans } from "./scan.ts";

/** Hands over each JSON object of a delivery, and rejects whatever else lies among them. */
export function eachRecord(
  text: string,
  intake: Intake,
  visit: (record: Record<string, unknown>, place: Place) => void,
): void {
  const lineAt = lineCounter(text, intake.firstLine);
  for (const { start, end } of recordSpans(text)) {
    const place = { line: lineAt(start), raw: text.slice(start, end) };
    try {
      visit(parseObject(place.raw), place);
    } catch (error) {
      intake.reject(place, error);
    }
  }
}

export function cutter(): Cutter {
  return { starts: (text) => recordSpans(text, true).map(({ start }) => start) };
}

function parseObject(raw: string): Record<string, unknown> {
  if (!raw.startsWith("{")) throw new MusterError("invalid", "A record must be a JSON object, in { and }.");
  if (raw.length > limits.recordBytes) throw new MusterError("too_large", "The record is too large.");
  try {
    return JSON.parse(raw);
  } catch (error) {
    // The parser counts lines from the record's start, which would mislead beside the file's own line.
    throw new MusterError("invalid", `Broken JSON: ${messageOf(error).replace(/( in JSON)? at position .*/s, "")}.`);
  }
}
