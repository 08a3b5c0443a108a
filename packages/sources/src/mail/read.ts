import type { Intake } from "../intake.ts";
import { asLatin1 } from "../lines.ts";
import { mailDrafts } from "./message.ts";
import { savedHeaders } from "./recognise.ts";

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
