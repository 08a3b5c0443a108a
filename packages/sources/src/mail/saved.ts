import type { Intake } from "../intake.ts";
import { mailDrafts } from "./message.ts";
import { savedHeaders } from "./saved-headers.ts";

/** A mail that was saved or pasted as text is given back its headers, and read as any other. */
export async function read(intake: Intake): Promise<void> {
  const { headers, rest } = savedHeaders(intake.text());
  const { from, to, cc, subject, date } = headers;
  // Outlook parts addressees with semicolons, and writes an address as a link.
  const people = (list = ""): string => list.replaceAll(";", ",").replace(/\[mailto:([^\]]{1,200})\]/gi, "<$1>");
  const lines = [`From: ${people(from)}`, `To: ${people(to)}`, `Cc: ${people(cc)}`, `Subject: ${subject ?? ""}`];
  const drafts = await mailDrafts(Buffer.from([...lines, "", rest.trim()].join("\n")), date, intake);
  intake.take(intake.whole, () => drafts);
}
