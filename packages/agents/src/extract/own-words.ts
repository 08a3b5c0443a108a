import type { Signal } from "@muster/schema";
import { withoutHeaders, withoutHistory } from "@muster/schema/mail-history";
import { oneOf } from "../language/pattern.ts";

/** Bolder than a reader, which must not lose a word: here a miss makes a task of a footer. */
const SIGN_OFF = new RegExp(
  `\\n${oneOf(
    "-- ?",
    "(?:(?:best|kind|warm|many) )?(?:regards|wishes|thanks|thank you|cheers|sincerely|best)[,.!]?(?=\\n+[^\\n.?!]{1,40}(?:\\n|$))",
    "(?:confidentiality notice|disclaimer|this (?:e-?mail|message)[^\\n]{0,80}(?:confidential|intended (?:only|solely)))[^\\n]*",
  )}(?=\\n|$)`,
  "i",
);

/** A note above a forwarded mail that leaves it to that mail to say what the work is. */
const HANDS_OVER = /\b(?:handle|take|look (?:at|into)|deal with|help with) this\s*[?.!]|\btake a look\b|\bsee below\b/i;
const POSTSCRIPT = /^p\.? ?s\b[.:]? *(.*)/im;
const QUOTED_LINE = /^[ \t]{0,8}>.*$/gm;
const CODE_BLOCK = /```[\s\S]*?(?:```|$)/g;

/** What the author wrote for this signal: no quoted history, signature or pasted code. */
export function ownWords(signal: Signal): string {
  const text = (signal.body.trim() ? signal.body : signal.title).replaceAll("\r\n", "\n");
  const own = signal.kind === "email" ? wordsOfMail(text, signal.title) : text;
  return own.replace(CODE_BLOCK, "\n").replace(QUOTED_LINE, "").trim();
}

function wordsOfMail(text: string, subject: string): string {
  const { own, forwarded } = withoutHistory(text, subject);
  const note = withoutSignature(own.join("\n"));
  const isBare = /^\W*(?:fyi\W*)?$/i.test(note.slice(0, 100));
  if (!isBare && !(note.length < 200 && HANDS_OVER.test(note))) return note;
  const handed = withoutSignature(withoutHistory(withoutHeaders(forwarded), "").own.join("\n"));
  return isBare && forwarded.length > 0 ? handed : `${note}\n\n${handed}`;
}

function withoutSignature(text: string): string {
  const end = text.search(SIGN_OFF);
  if (end < 0 || !/[.?!]|\n./.test(text.slice(0, end))) return text;
  return `${text.slice(0, end)}\n\n${POSTSCRIPT.exec(text.slice(end))?.[1] ?? ""}`;
}
