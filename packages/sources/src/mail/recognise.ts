import { savedHeaders } from "./saved-headers.ts";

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
