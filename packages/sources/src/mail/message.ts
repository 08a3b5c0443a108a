import { MusterError, messageOf } from "@muster/schema";
import { attempt } from "es-toolkit";
import PostalMime, { type Address, type Email } from "postal-mime";
import { type Draft, digest, finish } from "../draft.ts";
import { decode, type Intake } from "../intake.ts";
import { asLatin1, facts, LINE_FEED, paragraphs } from "../text.ts";
import { readInstant } from "../times.ts";
import { newText } from "./new-text.ts";
import { savedHeaders } from "./recognise.ts";

const MOST_FORWARDS = 10;

/** A mail, then the events that it invites to. `delivered` is when its mailbox took it. */
export async function mailDrafts(bytes: Uint8Array, delivered: string | undefined, intake: Intake): Promise<Draft[]> {
  if (!bytes.includes(LINE_FEED)) throw new MusterError("invalid", "The mail has no line feeds. Export it again.");
  const mail = await parse(bytes);
  const subject = mail.subject?.trim() ?? "";
  const text = await textOf(mail, intake);
  const body = paragraphs(newText(text, subject), ...(await attachedMails(mail, intake)));
  const author = mail.from?.address || mail.from?.name;
  const at = timeOf(mail, delivered, intake.zone);
  const id = firstId(mail.messageId) ?? digest([author, at, subject, text].join("\n"));
  const draft: Draft = {
    source: "email",
    id,
    kind: "email",
    title: subject || (body ? "" : "(no subject)"),
    body,
    at,
    author,
    thread: firstId(mail.references) ?? firstId(mail.inReplyTo) ?? id,
    to: addresses(mail.to),
    cc: addresses(mail.cc),
    automated: isAutomated(mail),
    private: true,
  };
  return [draft, ...(await invitations(mail, at, intake))];
}

function parse(content: Uint8Array | ArrayBuffer | string): Promise<Email> {
  return PostalMime.parse(content, { forceRfc822Attachments: true });
}

async function textOf(mail: Email, intake: Intake): Promise<string> {
  if (mail.text?.trim() || !mail.html) return mail.text ?? "";
  return (await import("./html.ts")).htmlText(mail.html, intake);
}

function firstId(header: string | undefined): string | undefined {
  return /<([^<>]+)>/.exec(header ?? "")?.[1] ?? (header?.trim().split(/\s/, 1)[0]?.replace("<>", "") || undefined);
}

function addresses(list: Address[] = []): (string | undefined)[] {
  return list.flatMap((entry) => entry.group ?? entry).map(({ address, name }) => address || name);
}

/** Mail with no readable date would count as new, so the servers that carried it are asked too. */
function timeOf(mail: Email, delivered: string | undefined, zone: string): string | undefined {
  const header = (name: string): string | undefined => mail.headers.find(({ key }) => key === name)?.value;
  for (const written of [header("date"), mail.date, header("received")?.split(";").at(-1), delivered]) {
    const [, instant] = attempt(() => written && readInstant(written, zone));
    if (instant) return instant;
  }
  return undefined;
}

async function attachedMails(mail: Email, intake: Intake): Promise<string[]> {
  const attached = mail.attachments.filter(({ mimeType }) => mimeType === "message/rfc822").slice(0, MOST_FORWARDS);
  return Promise.all(
    attached.map(async ({ content }) => {
      const inner = await parse(content);
      const headers = facts({ From: inner.from?.address, Date: inner.date, Subject: inner.subject });
      return `---------- Forwarded message ----------\n${paragraphs(headers, newText(await textOf(inner, intake), inner.subject ?? ""))}`;
    }),
  );
}

async function invitations(mail: Email, at: string | undefined, intake: Intake): Promise<Draft[]> {
  const part = mail.attachments.find(
    ({ mimeType, filename }) => /\/(calendar|ics)$/.test(mimeType) || filename?.endsWith(".ics"),
  );
  if (!part) return [];
  const text = typeof part.content === "string" ? part.content : decode(new Uint8Array(part.content));
  const { invitationDrafts } = await import("../calendar/read.ts");
  try {
    const drafts = invitationDrafts(text, intake).map((draft) => ({ ...draft, at }));
    // A damaged invitation must not take its mail with it.
    for (const draft of drafts) finish(draft, intake);
    return drafts;
  } catch (error) {
    intake.warn(`An invitation was left out: ${messageOf(error)}`);
    return [];
  }
}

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

function isAutomated({ headers, from, subject }: Email): boolean {
  const hasAny = (table: Map<string, RegExp>): boolean => headers.some(({ key, value }) => table.get(key)?.test(value));
  const takesPosts = headers.some(({ key, value }) => key === "list-post" && value.includes("mailto:"));
  return (
    hasAny(marks) ||
    (hasAny(bulkMarks) && !takesPosts) ||
    MACHINE_SENDER.test(from?.address ?? "") ||
    AUTOMATIC_SUBJECT.test(subject ?? "")
  );
}

/** Before the headers, an editor may put a byte order mark or blank lines, and Apple Mail puts the mail's length. */
const LEAD = /^(?:\xEF\xBB\xBF)?\s*(?:(\d+) *\n)?/;

export async function readMail(intake: Intake): Promise<void> {
  const { bytes } = intake.delivery;
  const [lead = "", length = bytes.length] = LEAD.exec(asLatin1(bytes.subarray(0, 100))) ?? [];
  const drafts = await mailDrafts(bytes.subarray(lead.length, lead.length + Number(length)), undefined, intake);
  intake.take(intake.whole, () => drafts);
}

/** A mail that was saved or pasted as text is given back its headers, and read as any other. */
export async function readSavedMail(intake: Intake): Promise<void> {
  const { headers, rest } = savedHeaders(intake.text());
  const { from, to, cc, subject, date } = headers;
  // Outlook parts addressees with semicolons, and writes an address as a link.
  const people = (list = ""): string => list.replaceAll(";", ",").replace(/\[mailto:([^\]]{1,200})\]/gi, "<$1>");
  const lines = [`From: ${people(from)}`, `To: ${people(to)}`, `Cc: ${people(cc)}`, `Subject: ${subject ?? ""}`];
  const drafts = await mailDrafts(Buffer.from([...lines, "", rest.trim()].join("\n")), date, intake);
  intake.take(intake.whole, () => drafts);
}
