/** Longer lines are never markers, which keeps every pattern here linear in the mail. */
const LONGEST_MARKER = 300;
const LONGEST_SIGNATURE = 8;
const SIGNATURE_MARK = "-- ";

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
const DEVICE =
  /^(sent (from|with|via) (my \S+( \S+){0,4}|(mail|outlook|yahoo|proton)\b.*)|get outlook for .*|envoyé de mon .*|von meinem .* gesendet|enviado desde mi .*)$/i;
const SIGN_OFF =
  /^(--|(best|kind|warm|with best) (regards|wishes)|regards|best|cheers|(many )?thanks( (and|&) regards)?|thank you|sincerely|cordialement|(mit freundlichen|viele|beste) grüßen?|saludos)[,!.]?$/i;
/** A name, role or address ends in no sentence, and is no item of a list. */
const SENTENCE = /[?!]$|^(p\.? ?s\b|[-*] |\d+[.)] )|\b(please|can you|could you|will|need)\b|(\b[a-z]+ ){3}/i;

/** What its sender wrote in a mail, without quoted history and signature. What they forwarded stays. */
export function newText(body: string, subject: string): string {
  const lines = body.split(/\r\n?|\n/).map((line) => (/^-- +$/.test(line) ? SIGNATURE_MARK : line.trimEnd()));
  const markers = lines.map((line) => (line.length > LONGEST_MARKER ? line.slice(0, 1) : line.trim()));
  const history = markers.findIndex((_, index) => beginsHistory(markers, index));
  const forward = forwardStart(markers, history, subject);
  if (forward === -1) return ownWords(lines, markers, history === -1 ? lines.length : history);
  const forwarded = lines.slice(forward).map((line) => line.replace(/^> ?/, ""));
  return `${ownWords(lines, markers, forward)}\n\n${forwarded.join("\n")}`.trim();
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
  if (FROM.test(line)) return markers.slice(index + 1, index + 5).filter((next) => OTHER_HEADER.test(next)).length >= 2;
  return isAttribution(line) && WROTE.test(line) && /\d:\d\d|@/.test(line) && !quoteFollows(markers, index + 1);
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

function ownWords(lines: string[], markers: string[], end: number): string {
  const kept: string[] = [];
  let inSignature = false;
  for (let index = 0; index < end; index++) {
    const marker = markers[index] ?? "";
    const introduction = attributionLines(markers, index);
    if (introduction > 0) index += introduction - 1;
    else if (marker.startsWith(">")) inSignature = false;
    else if (lines[index] === SIGNATURE_MARK) inSignature = true;
    else if (!inSignature && !DEVICE.test(marker)) kept.push(lines[index] ?? "");
  }
  while (kept.length > 0 && /^[-_\s]*$/.test(kept.at(-1) ?? "")) kept.pop();
  return withoutSignOff(kept)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

function withoutSignOff(lines: string[]): string[] {
  const from = Math.max(1, lines.length - LONGEST_SIGNATURE);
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
    lines.every((line) => line.length <= LONGEST_MARKER && !SENTENCE.test(line))
  );
}
