import type { Intake } from "../intake.ts";
import { asLatin1 } from "../lines.ts";
import { mailDrafts } from "./message.ts";

/** Before the headers, an editor may put a byte order mark or blank lines, and Apple Mail puts the mail's length. */
const LEAD = /^(?:\xEF\xBB\xBF)?\s*(?:(\d+) *\n)?/;

export async function read(intake: Intake): Promise<void> {
  const { bytes } = intake.delivery;
  const [lead = "", length = bytes.length] = LEAD.exec(asLatin1(bytes.subarray(0, 100))) ?? [];
  const drafts = await mailDrafts(bytes.subarray(lead.length, lead.length + Number(length)), undefined, intake);
  intake.take(intake.whole, () => drafts);
}
