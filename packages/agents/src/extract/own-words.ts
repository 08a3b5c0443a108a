import type { Signal } from "@muster/schema";
import { oneOf } from "../language/pattern.ts";

const HISTORY = new RegExp(
  `^[ \\t]{0,8}${oneOf(
    "(?:On|Am|Le|El) [^\\n]{4,200}(?:\\n[^\\n]{0,100})?(?:wrote|schrieb[^\\n]{0,80}|écrit ?|escribió):",
    "-{2,40} ?(?:Original|Forwarded) message ?-{2,40}",
    "Begin forwarded message:",
    "\\*?From:[^\\n]{1,200}\\n\\*?(?:Sent|Date|To):[^\\n]*",
  )}[ \\t]*$`,
  "im",
);

const SIGN_OFF = new RegExp(
  `\\n${oneOf(
    "-- ?",
    "(?:(?:best|kind|warm|many) )?(?:regards|wishes|thanks|thank you|cheers|sincerely|best)[,.!]?(?=\\n+[^\\n.?!]{1,40}(?:\\n|$))",
    "sent from my [^\\n]{1,40}",
    "(?:confidentiality notice|disclaimer|this (?:e-?mail|message)[^\\n]{0,80}(?:confidential|intended (?:only|solely)))[^\\n]*",
  )}(?=\\n|$)`,
  "i",
);

/** A note above a forwarded mail that leaves it to that mail to say what the work is. */
const HANDS_OVER = /\b(?:handle|take|look (?:at|into)|deal with|help with) this\s*[?.!]|\btake a look\b|\bsee below\b/i;
const POSTSCRIPT = /^p\.? ?s\b[.:]? *(.*)/im;
const QUOTED_LINE = /^[ \t]{0,8}>.*$/gm;
const CODE_BLOCK = /```[\s\S]*?(?:```|$)/g;
const MAIL_HEADER = /^(?:from|sent|date|to|cc|subject):.*$/gim;

/** What the author wrote for this signal: no quoted history, signature or pasted code. */
export function ownWords(signal: Signal): string {
  const text = (signal.body.trim() ? signal.body : signal.title).replaceAll("\r\n", "\n");
  const own = signal.kind === "email" ? withoutSignature(withoutHistory(text, signal.title)) : text;
  return own.replace(CODE_BLOCK, "\n").replace(QUOTED_LINE, "").trim();
}

function withoutHistory(text: string, subject: string): string {
  const start = HISTORY.exec(text);
  if (!start) return text;
  const above = text.slice(0, start.index);
  const below = text.slice(start.index + start[0].length);
  // History marked with ">" may have answers between its lines.
  if (below.trimStart().startsWith(">")) return above + below;
  if (!/^fwd?:/i.test(subject)) return above;
  const forwarded = withoutHistory(below.replace(MAIL_HEADER, ""), "");
  if (/^\W*(?:fyi\W*)?$/i.test(above.slice(0, 100))) return forwarded;
  return above.length < 200 && HANDS_OVER.test(above) ? `${withoutSignature(above)}\n\n${forwarded}` : above;
}

function withoutSignature(text: string): string {
  const end = text.search(SIGN_OFF);
  if (end < 0 || !/[.?!]|\n./.test(text.slice(0, end))) return text;
  return `${text.slice(0, end)}\n\n${POSTSCRIPT.exec(text.slice(end))?.[1] ?? ""}`;
}
