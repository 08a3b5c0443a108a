import { once } from "es-toolkit";
import { isTable } from "./csv/header.ts";
import type { Format } from "./format.ts";
import { decode } from "./intake.ts";
import { isJson } from "./json/recognise.ts";
import { isMail, isMbox, isSavedMail } from "./mail/recognise.ts";
import { isProse, isTranscript } from "./meetings/recognise.ts";

export const HEAD_BYTES = 16_384;

/** The first that recognises a file reads it. Each loads its parser only then. */
const listed: Format[] = [
  { name: "muster", recognises: () => false, load: () => import("./own/read.ts") },
  { name: "json", recognises: isJson, load: () => import("./json/read.ts") },
  { name: "form", recognises: (head) => /^payload=%7B/i.test(head), load: () => import("./json/form.ts") },
  {
    name: "calendar",
    recognises: (head) => /^\s*BEGIN:V(CALENDAR|EVENT)/i.test(head),
    needsWholeFile: true,
    load: () => import("./calendar/read.ts"),
  },
  { name: "mbox", recognises: isMbox, load: () => import("./mail/mbox.ts") },
  { name: "mail", recognises: isMail, load: () => import("./mail/eml.ts") },
  { name: "transcript", recognises: isTranscript, load: () => import("./meetings/transcript.ts") },
  {
    name: "saved-mail",
    recognises: (head, name) => isProse(head) && isSavedMail(head, name),
    load: () => import("./mail/saved.ts"),
  },
  { name: "csv", recognises: isTable, load: () => import("./csv/read.ts") },
  { name: "notes", recognises: isProse, load: () => import("./meetings/notes.ts") },
];

/** Node resolves an import anew each time, which takes longer than reading a webhook. */
const formats = listed.map((format) => ({ ...format, load: once(format.load) }));

export function formatOf(file: string, bytes: Uint8Array, hinted?: string): Format | undefined {
  if (hinted) return formats.find(({ name }) => name === hinted);
  const head = decode(bytes.subarray(0, HEAD_BYTES));
  return formats.find((format) => format.recognises(head, file));
}
