import { synonyms } from "../synonyms.ts";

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
