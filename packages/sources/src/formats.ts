import { type Delivery, MusterError, type Reading, type Signal } from "@muster/schema";
import { once } from "es-toolkit";
import { isTable } from "./csv/header.ts";
import { decode, Intake, type Reader, type Shape } from "./intake.ts";
import { inMegabytes, limits } from "./limits.ts";
import { isMail, isMbox, isSavedMail } from "./mail/recognise.ts";

interface Format {
  name: string;
  /** Judges by the first few kilobytes. The name only ever makes a file private. */
  recognises(head: string, name: string): boolean;
  /** Its records refer to each other, so its cutter must see the whole file. */
  needsWholeFile?: boolean;
  load(): Promise<Reader>;
}

export const HEAD_BYTES = 16_384;

/** The first that recognises a file reads it. Each loads its parser only then. */
const listed: Format[] = [
  { name: "muster", recognises: () => false, load: () => import("./json/read.ts") },
  { name: "json", recognises: isJson, load: () => import("./json/read.ts") },
  {
    name: "form",
    recognises: (head) => /^payload=%7B/i.test(head),
    load: async () => ({ read: (await import("./json/read.ts")).readForm }),
  },
  {
    name: "calendar",
    recognises: (head) => /^\s*BEGIN:V(CALENDAR|EVENT)/i.test(head),
    needsWholeFile: true,
    load: () => import("./calendar/read.ts"),
  },
  { name: "mbox", recognises: isMbox, load: () => import("./mail/mbox.ts") },
  { name: "mail", recognises: isMail, load: async () => ({ read: (await import("./mail/message.ts")).readMail }) },
  {
    name: "transcript",
    recognises: isTranscript,
    load: async () => ({ read: (await import("./meetings/read.ts")).readTranscript }),
  },
  {
    name: "saved-mail",
    recognises: (head, name) => isProse(head) && isSavedMail(head, name),
    load: async () => ({ read: (await import("./mail/message.ts")).readSavedMail }),
  },
  { name: "csv", recognises: isTable, load: () => import("./csv/read.ts") },
  { name: "notes", recognises: isProse, load: async () => ({ read: (await import("./meetings/read.ts")).readNotes }) },
];

/** Node resolves an import anew each time, which takes longer than reading a webhook. */
const formats = listed.map((format) => ({ ...format, load: once(format.load) }));

export function formatOf(file: string, bytes: Uint8Array, hinted?: string): Format | undefined {
  if (hinted) return formats.find(({ name }) => name === hinted);
  const head = decode(bytes.subarray(0, HEAD_BYTES));
  return formats.find((format) => format.recognises(head, file));
}

const UNKNOWN = `This is no format that Muster reads: JSON, CSV, mail, a calendar, a transcript, or notes as text.`;

/** Reads a file, a part of one or a webhook's body. Bad input never throws: it comes back as rejects. */
export async function readWithShapes(delivery: Delivery, zone: string, shapes: Shape[]): Promise<Reading> {
  const intake = new Intake(delivery, zone, shapes);
  try {
    await readInto(intake);
  } catch (error) {
    intake.reject(intake.whole, error);
  }
  return intake.reading;
}

async function readInto(intake: Intake): Promise<void> {
  const { bytes } = intake.delivery;
  const { refused, format: hinted } = intake.hints;
  if (refused) throw new MusterError("invalid", refused);
  if (bytes.length > limits.recordBytes + limits.partBytes) {
    throw new MusterError("too_large", `It is larger than ${inMegabytes(limits.recordBytes)}. Send it in parts.`);
  }
  const format = formatOf(intake.delivery.name, bytes, hinted);
  if (format) return (await format.load()).read(intake);
  if (decode(bytes).trim()) throw new MusterError("invalid", UNKNOWN);
  intake.warn("The file is empty.");
}

/** Marks bytes that Muster wrote itself, which are trusted unread. No caller may send it. */
export const OWN_SIGNAL_HINT = "own_signal";

export function deliveryOfSignal(signal: Signal): Delivery {
  return { name: signal.source, bytes: Buffer.from(JSON.stringify(signal)), hints: { [OWN_SIGNAL_HINT]: "" } };
}

const OPENS_WITH_RECORD = /^[\s[]*(\{|\]\s*$)/;
const RECORD_AFTER_A_BAD_ITEM = /^\s*\[[^\]{]{1,200},\s*\{\s*"/;
const RECORD_AFTER_A_BAD_LINE = /^\s*(\S.*\r?\n){1,2}[\s[]*\{\s*"/;

/** Also when it begins with something broken, since its other records are still worth reading. */
function isJson(head: string): boolean {
  if (OPENS_WITH_RECORD.test(head) || RECORD_AFTER_A_BAD_ITEM.test(head)) return true;
  // Notes may quote JSON too, but go on in prose.
  const lines = head.split("\n", 12).filter((line) => line.trim());
  return (
    RECORD_AFTER_A_BAD_LINE.test(head) && lines.filter((line) => /^\s*["{}[\]`]/.test(line)).length >= lines.length / 2
  );
}

const CODE_LINE =
  /[;{}]$|^(import|from|def|class|function|const|package|#include|#!)\b.*[.(;"'=/]|^[\w.-]+ ?=|^\s*[a-z_][\w-]*:( \S+)?$/;
const LOG_LINE = /^\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d/;

function isTranscript(head: string): boolean {
  return /^\s*(WEBVTT|(\d+\s+)?\d+:\d\d:\d\d[.,]\d+ --> )/.test(head);
}

/** Text that a person wrote to be read: no binary file, web page, program, settings or log. */
function isProse(head: string): boolean {
  if (/^\s*(<(?!!--)|%PDF|\{\\rtf|#!|BEGIN:V|\[\s*("[^"\n]*"|\d+)\s*,)/.test(head)) return false;
  const odd = head.match(/[^\P{Cc}\t\n\r\f]|\uFFFD/gu)?.length ?? 0;
  const letters = head.match(/\p{L}/gu)?.length ?? 0;
  if (odd > 2 + head.length / 20 || letters < head.replace(/[\s|-]/g, "").length * 0.4 || letters === 0) return false;
  const lines = head
    .replace(/```[\s\S]*?(```|$)/g, "")
    .split(/\r?\n/)
    .filter((line) => line.trim());
  const code = lines.filter((line) => line.length < 500 && (CODE_LINE.test(line) || LOG_LINE.test(line)));
  return code.length <= lines.length / 3;
}
