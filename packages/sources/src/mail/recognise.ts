import { synonyms } from "../synonyms.ts";

const HEADER_BLOCK = /^(?:[!-9;-~]+ ?:.*\n(?:[ \t].*\n)*)+/;
const ONLY_IN_MAIL =
  /^(received|return-path|delivered-to|message-id|mime-version|content-type|dkim-signature|x-mozilla-status|x-unsent) ?:/im;

export function isMbox(head: string): boolean {
  return /^From .*\r?\n[\w-]+:/.test(head.trimStart()) && isMail(head.trimStart().replace(/^.*/, ""));
}

/** Notes may open with lines such as "Date:" and "Subject:" too, but not with a sender's address. */
export function isMail(head: string, name = ""): boolean {
  const headers = HEADER_BLOCK.exec(`${head.replace(/^\s*(\d+ *\n)?/, "").replaceAll("\r", "")}\n`)?.[0] ?? "";
  if (ONLY_IN_MAIL.test(headers)) return true;
  // These are how a mail program shows a mail, and no mail parser reads them.
  if (/^sent ?:|^subject ?:\s*$/im.test(headers)) return false;
  return (
    (/^from ?:.*@/im.test(headers) && /^(subject|to|date) ?:/im.test(headers)) ||
    (headers !== "" && isNamedAsMail(name))
  );
}

/** Text that may be a mail is read as one, since notes would be shared. */
export function isSavedMail(head: string, name = ""): boolean {
  const { from, to, subject, date } = savedHeaders(head).headers;
  const parties = [from, to].filter((party) => party !== undefined);
  const isLetter = parties.length > 0 && (subject !== undefined || (parties.length > 1 && date !== undefined));
  return isLetter || parties.some((party) => /^\S+@|[<:]\S{1,100}@/.test(party)) || isNamedAsMail(name);
}

function isNamedAsMail(name: string): boolean {
  return /\.emlx?$/i.test(name);
}

/** The labels that mail programs put on a mail that they save or print. */
const headerOf = synonyms({
  from: "von, de, van, da, från, fra, od, от, 发件人, 差出人, 보낸 사람",
  to: "an, à, para, aan, a, till, til, do, кому, 收件人, 宛先, 받는 사람",
  cc: "kopie, копия, 抄送",
  subject: "betreff, objet, asunto, assunto, onderwerp, oggetto, ämne, emne, temat, тема, 主题, 件名, 제목",
  date: "sent, gesendet, datum, envoyé, enviado, enviado el, fecha, data, verzonden, inviato, skickat, sendt, wysłano, отправлено, 发送时间, 送信日時",
  other: "bcc, reply-to, importance, attachments, categories",
});

type Header = NonNullable<ReturnType<typeof headerOf>>;

/** A printout may have its owner's name, a rule or a page's heading above the headers. */
const LINES_ABOVE = 8;
const LABELLED = /^[\s*_>]{0,9}([^:：*_]{1,20}?)[*_]{0,2} ?[:：][*_]{0,2}(.*)$/s;

function labelled(line = ""): [Header, string] | undefined {
  const [, label, value = ""] = LABELLED.exec(line) ?? [];
  const header = label === undefined ? undefined : headerOf(label);
  return header && [header, value.trim()];
}

/** The headers near the top of a text, and all its other lines. */
export function savedHeaders(text: string): { headers: Partial<Record<Header, string>>; rest: string } {
  const lines = text.trim().split(/\r?\n/);
  const headers: Partial<Record<Header, string>> = {};
  const start = lines.slice(0, LINES_ABOVE).findIndex((line) => labelled(line));
  if (start === -1) return { headers, rest: text };
  let end = start;
  for (let next = end; next < lines.length; next++) {
    const [header, value] = labelled(lines[next]) ?? [];
    if (!header && lines[next]?.trim()) break;
    if (!header) continue;
    if (header !== "other" && header in headers) break;
    // Thunderbird puts each value on the line below its label.
    headers[header] = value || (labelled(lines[next + 1]) ? "" : (lines[++next] ?? "").trim());
    end = next + 1;
  }
  return { headers, rest: [...lines.slice(0, start), ...lines.slice(end)].join("\n") };
}
