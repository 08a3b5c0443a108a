import type { Email } from "postal-mime";

const MACHINE_SENDER =
  /^(mailer-daemon|postmaster|bounces?|notifications?|newsletters?)[@+]|(no|do[-_.]?not)[-_.]?reply/i;
const AUTOMATIC_SUBJECT =
  /^(auto(matic)?[- ]?(reply|response)|out of (the )?office( auto ?reply)?|automatische antwort|réponse automatique|undeliverable) ?:/i;

/** Headers, and the values of each, that mark mail which no person wrote to this reader. */
const marks = new Map([
  ["auto-submitted", /^auto/i],
  ["x-autoreply", /./],
  ["x-autorespond", /./],
  ["x-auto-response-suppress", /\ball\b/i],
  ["precedence", /^(auto_reply|junk)/i],
  ["content-type", /^multipart\/report/i],
  ["x-spam-flag", /^yes/i],
  ["x-gmail-labels", /(^|,)(spam|trash|drafts?|category promotions)(,|$)/i],
]);

/** A discussion list sends these too, but takes posts. */
const bulkMarks = new Map([
  ["precedence", /^bulk/i],
  ["list-unsubscribe", /./],
]);

export function isAutomated({ headers, from, subject }: Email): boolean {
  const hasAny = (table: Map<string, RegExp>): boolean => headers.some(({ key, value }) => table.get(key)?.test(value));
  const takesPosts = headers.some(({ key, value }) => key === "list-post" && value.includes("mailto:"));
  return (
    hasAny(marks) ||
    (hasAny(bulkMarks) && !takesPosts) ||
    MACHINE_SENDER.test(from?.address ?? "") ||
    AUTOMATIC_SUBJECT.test(subject ?? "")
  );
}
