import { withoutHistory } from "@muster/schema/mail-history";
import { dropRightWhile } from "es-toolkit";

const LONGEST_SIGNATURE = { lines: 8, line: 300 };

const SIGN_OFF =
  /^(--|(best|kind|warm|with best) (regards|wishes)|regards|best|cheers|(many )?thanks( (and|&) regards)?|thank you|sincerely|cordialement|(mit freundlichen|viele|beste) grüßen?|saludos)[,!.]?$/i;
/** A name, role or address ends in no sentence, and is no item of a list. */
const SENTENCE = /[?!]$|^(p\.? ?s\b|[-*] |\d+[.)] )|\b(please|can you|could you|will|need)\b|(\b[a-z]+ ){3}/i;

/** What its sender wrote in a mail, without quoted history and signature. What they forwarded stays. */
export function newText(body: string, subject: string): string {
  const { own, forwarded } = withoutHistory(body, subject);
  const written = withoutSignOff(dropRightWhile(own, (line) => /^[-_\s]*$/.test(line)));
  return `${joined(written)
    .replace(/\n{3,}/g, "\n\n")
    .trim()}\n\n${joined(forwarded)}`.trim();
}

function joined(lines: string[]): string {
  return lines.map((line) => line.trimEnd()).join("\n");
}

function withoutSignOff(lines: string[]): string[] {
  const from = Math.max(1, lines.length - LONGEST_SIGNATURE.lines);
  const tail = lines.slice(from).map((line) => line.trim());
  const signOff = tail.findIndex(
    (line, index) => SIGN_OFF.test(line) && isSignature(tail.slice(index + 1).filter(Boolean)),
  );
  return signOff === -1 ? lines : lines.slice(0, from + signOff);
}

/** It opens with a name, in which no later word is in lower case, and holds no sentence. */
function isSignature(lines: string[]): boolean {
  return (
    !/ \p{Ll}+\b(?![@.]\w)/u.test(lines[0] ?? "") &&
    lines.every((line) => line.length <= LONGEST_SIGNATURE.line && !SENTENCE.test(line))
  );
}
