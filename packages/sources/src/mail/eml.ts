import type { Intake } from "../intake.ts";
import { asLatin1 } from "../lines.ts";
import { mailDrafts } from "./message.ts";

export async function read(intake: Intake): Promise<void> {
  const { bytes } = intake.delivery;
  // Editors put a byte order mark or blank lines before the headers.
  const lead = /^(\xEF\xBB\xBF)?\s*/.exec(asLatin1(bytes.subarray(0, 100)))?.[0].length;
  const drafts = await mailDrafts(bytes.subarray(lead), undefined, intake);
  intake.take(intake.whole, () => drafts);
}
