const HEADER_BLOCK = /^(?:[!-9;-~]+ ?:.*\n(?:[ \t].*\n)*)+/;
const ONLY_IN_MAIL =
  /^(received|return-path|delivered-to|message-id|mime-version|dkim-signature|x-mozilla-status) ?:/im;

export function isMbox(head: string): boolean {
  return /^From .*\r?\n[\w-]+:/.test(head.trimStart()) && isMail(head.trimStart().replace(/^.*/, ""));
}

/** Notes may open with lines such as "Date:" and "Subject:" too, but not with a sender's address. */
export function isMail(head: string): boolean {
  const headers = HEADER_BLOCK.exec(`${head.replace(/^\s*(\d+ *\n)?/, "").replaceAll("\r", "")}\n`)?.[0] ?? "";
  return ONLY_IN_MAIL.test(headers) || (/^from ?:.*@/im.test(headers) && /^(subject|to|date) ?:/im.test(headers));
}
