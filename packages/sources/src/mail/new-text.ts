import { dropRightWhile, dropWhile } from "es-toolkit";

/** Longer lines are never markers, which keeps every pattern here linear in the mail. */
const LONGEST_MARKER = 300;
const SIGNATURE_MARK = /^-- +$/;

const WROTE =
  /(wrote|writes|a écrit|schrieb|escribió|scritto|escreveu|schreef|skrev|pisze|napisał|kirjoitti|написал|пишет|写道|작성|メッセージ)/i;
const ORIGINAL =
  /^[-_ ]*(original message|message d'origine|ursprüngliche nachricht|mensaje original|messaggio originale|mensagem original|oorspronkelijk bericht|исходное сообщение|原始邮件)[-_ ]*$/i;
const FROM = /^\*?(from|von|de|van|da|från|fra|od|от|发件人|差出人|보낸 사람) ?[:：]/i;
const OTHER_HEADER =
  /^\*?(sent|date|to|subject|gesendet|datum|an|betreff|envoyé|objet|à|enviado( el)?|para|asunto|verzonden|inviato|skickat|sendt|wysłano|отправлено|кому|发送时间|收件人|送信日時) ?[:：]/i;
const FORWARD_MARK =
  /^(-{2,} ?(forwarded|weitergeleitete|message transféré|mensaje reenviado|messaggio inoltrato|mensagem encaminhada|doorgestuurd)|begin forwarded message)/i;
const FORWARD_SUBJECT = /^(\[[^\]]{0,50}\] ?)?(fwd?|wg|tr|rv|enc|转发) ?[:：]/i;
const HEADER_LINES = [/^$|^(cc|reply-to):/i, FORWARD_MARK, ORIGINAL, FROM, OTHER_HEADER];
const DEVICE =
  /^(sent (from|with|via) (my \S+( \S+){0,4}|(mail|outlook|yahoo|proton)\b.*)|get outlook for .*|envoyé de mon .*|von meinem .* gesendet|enviado desde mi .*)$/i;

const LONGEST_SIGNATURE = 8;
const SIGN_OFF =
  /^(--|(best|kind|warm|with best) (regards|wishes)|regards|best|cheers|(many )?thanks( (and|&) regards)?|thank you|sincerely|cordialement|(mit freundlichen|viele|beste) grüßen?|saludos)[,!.]?$/i;
const DISCLAIMER =
  /^(confidentiality notice|disclaimer|this (e-?mail|message).{0,80}(confidential|intended (only|solely)))/i;
/** A name, role or address ends in no sentence, and is no item of a list. */
const SENTENCE = /[?!]$|^(p\.? ?s\b|[-*] |\d+[.)] )|\b(please|can you|could you|will|need)\b|(\b[a-z]+ ){3}/i;
const POSTSCRIPT = /^p\.? ?s\b[.:]? *(.*)/im;
/** A note above a forwarded mail that leaves it to that mail to say what the work is. */
const HANDS_OVER = /\b(?:handle|take|look (?:at|into)|deal with|help with) this\s*[?.!]|\btake a look\b|\bsee below\b/i;

/** The body to store: what its sender wrote and forwarded, without quoted history and a signature that is surely one. */
export function newText(body: string, subject: string): string {
  const { own, forwarded } = withoutHistory(body, subject);
  const written = dropRightWhile(own, (line) => /^[-_\s]*$/.test(line));
  return `${joined(written.slice(0, signatureStart(written, "certain")))
    .replace(/\n{3,}/g, "\n\n")
    .trim()}\n\n${joined(forwarded)}`.trim();
}

/** What Extract reads of a mail in any format. A forwarded mail counts if the note above it only hands it over. */
export function mailText(body: string, subject: string): string {
  const { own, forwarded } = withoutHistory(body, subject);
  const note = withoutFooter(own);
  const isBare = /^\W*(?:fyi\W*)?$/i.test(note.slice(0, 100));
  if (!isBare && !(note.length < 200 && HANDS_OVER.test(note))) return note;
  const handed = withoutFooter(withoutHistory(withoutHeaders(forwarded), "").own);
  return isBare && forwarded.length > 0 ? handed : `${note}\n\n${handed}`;
}

function joined(lines: string[]): string {
  return lines.map((line) => line.trimEnd()).join("\n");
}

/** A postscript stays. So does everything, if no sentence comes before the signature. */
function withoutFooter(lines: string[]): string {
  const start = signatureStart(lines, "likely");
  const [text, footer] = [lines.slice(0, start).join("\n"), lines.slice(start).join("\n")];
  return footer && /[.?!]|\n./.test(text) ? `${text}\n\n${POSTSCRIPT.exec(footer)?.[1] ?? ""}` : lines.join("\n");
}

/**
 * The first line of the signature, or the number of lines if there is none. The stored body must lose no word, so it
 * loses only a `certain` one. Extract also leaves out a `likely` one, which would otherwise become a task.
 */
function signatureStart(lines: string[], confidence: "certain" | "likely"): number {
  const trimmed = lines.map((line) => line.trim());
  const start = trimmed.findIndex((line, at) => {
    if (at === 0) return false;
    if (confidence === "likely" && (line === "--" || DISCLAIMER.test(line))) return true;
    if (!SIGN_OFF.test(line)) return false;
    const below = trimmed.slice(at + 1, at + LONGEST_SIGNATURE).filter(Boolean);
    if (confidence === "likely") return /^[^.?!]{1,40}$/.test(below[0] ?? "");
    return lines.length - at <= LONGEST_SIGNATURE && isNameAndAddress(below);
  });
  return start === -1 ? lines.length : start;
}

/** It opens with a name, in which no later word is in lower case, and holds no sentence. */
function isNameAndAddress(lines: string[]): boolean {
  return (
    !/ \p{Ll}+\b(?![@.]\w)/u.test(lines[0] ?? "") &&
    lines.every((line) => line.length <= LONGEST_MARKER && !SENTENCE.test(line))
  );
}

/** The lines that its sender wrote in a mail, word for word, and the mail that they forwarded, if any. */
function withoutHistory(body: string, subject: string): { own: string[]; forwarded: string[] } {
  const lines = body.split(/\r\n?|\n/);
  const markers = lines.map((line) => (line.trimEnd().length > LONGEST_MARKER ? line.slice(0, 1) : line.trim()));
  const history = markers.findIndex((_, index) => beginsHistory(markers, index));
  const forward = forwardStart(markers, history, subject);
  const end = [forward, history].find((index) => index !== -1);
  return {
    own: unquoted(lines.slice(0, end), markers),
    forwarded: forward === -1 ? [] : lines.slice(forward).map((line) => line.replace(/^> ?/, "")),
  };
}

/** A forwarded mail without the mark and the headers above it. */
function withoutHeaders(forwarded: string[]): string {
  const isHeader = (line: string): boolean =>
    line.length <= LONGEST_MARKER && (isAttribution(line) || HEADER_LINES.some((pattern) => pattern.test(line)));
  return dropWhile(forwarded, (line) => isHeader(line.trim())).join("\n");
}

function forwardStart(markers: string[], history: number, subject: string): number {
  const marked = markers.findIndex((line) => FORWARD_MARK.test(line));
  if (marked !== -1 && (history === -1 || marked < history)) return marked;
  if (!FORWARD_SUBJECT.test(subject)) return -1;
  return history === -1 ? markers.findIndex((line) => line.startsWith(">")) : history;
}

/** History that is not marked line by line runs to the end of the mail. */
function beginsHistory(markers: string[], index: number): boolean {
  const line = markers[index] ?? "";
  if (ORIGINAL.test(line)) return true;
  if (FROM.test(line)) return areHeaders(markers.slice(index + 1, index + 5));
  return (
    isAttribution(line) && WROTE.test(line) && /\d:\d\d|@|^On .*\d{4}/.test(line) && !quoteFollows(markers, index + 1)
  );
}

/** "From: Berlin" and "To: Paris" are no mail. */
function areHeaders(lines: string[]): boolean {
  return /^\*?sent:/i.test(lines[0] ?? "") || lines.filter((line) => OTHER_HEADER.test(line)).length >= 2;
}

/** Such as "On 4 Jan 2027, Mina wrote:", in any language. */
function isAttribution(line: string): boolean {
  return (
    /[:：]$/.test(line) && !line.startsWith(">") && (WROTE.test(line) || (/\d{4}/.test(line) && line.includes("@")))
  );
}

function quoteFollows(markers: string[], from: number): boolean {
  return (
    markers
      .slice(from, from + 4)
      .find(Boolean)
      ?.startsWith(">") ?? false
  );
}

/** How many lines from `index` on introduce a quote. Mail programs wrap a long introduction. */
function attributionLines(markers: string[], index: number): number {
  const line = markers[index] ?? "";
  if (isAttribution(line) && quoteFollows(markers, index + 1)) return 1;
  const wraps = /\b\d{4}\b/.test(line) && /\d:\d\d/.test(line) && isAttribution(`${line} ${markers[index + 1]}`);
  return wraps && quoteFollows(markers, index + 2) ? 2 : 0;
}

/** Answers may stand between quotes. What follows the mark of a signature is left out, up to the next quote. */
function unquoted(lines: string[], markers: string[]): string[] {
  const kept: string[] = [];
  let inSignature = false;
  for (let index = 0; index < lines.length; index++) {
    const [line = "", marker = ""] = [lines[index], markers[index]];
    const introduction = attributionLines(markers, index);
    if (introduction > 0) index += introduction - 1;
    else if (marker.startsWith(">")) inSignature = false;
    else if (SIGNATURE_MARK.test(line)) inSignature = true;
    else if (!inSignature && !DEVICE.test(marker)) kept.push(line);
  }
  return kept;
}
