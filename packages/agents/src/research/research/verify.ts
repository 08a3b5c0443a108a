import { escapeRegExp, uniqBy } from "es-toolkit";
import { words } from "../../language/words.ts";
import { inventedIn } from "../grounding.ts";
import type { Finding } from "../inquiry.ts";
import type { Excerpt, ProposedFinding } from "./prompt.ts";

const QUOTE = { fewestWords: 2, longest: 600 };

/** The quote as the source has it. Only spacing, case and the shape of quotation marks may differ. */
function quoteIn(text: string, quote: string): string | undefined {
  if (quote.length > QUOTE.longest || words(quote).length < QUOTE.fewestWords) return undefined;
  const pattern = escapeRegExp(quote.trim())
    .replace(/\s+/g, "\\s{1,20}")
    .replace(/['‘’"“”]/g, `['‘’"“”]`);
  return new RegExp(pattern, "i").exec(text)?.[0];
}

/** The findings whose quotes are in their sources. A claim with a figure that its source lacks gives way to the quote. */
export function verifyFindings(proposed: ProposedFinding[], excerpts: Excerpt[]): Finding[] {
  const verified = proposed.flatMap(({ source: number, claim, confidence, quote: given }) => {
    const source = number === null ? undefined : excerpts[number - 1]?.source;
    const quote = source && quoteIn(source.text, given);
    if (!source || !quote) return [];
    const { origin, standing } = source;
    const isGrounded = claim.trim() !== "" && !inventedIn(claim, [quote, standing, origin.at].join("\n")).length;
    return { claim: isGrounded ? claim : quote, quote, confidence, origin, standing };
  });
  return uniqBy(verified, ({ quote }) => quote);
}
