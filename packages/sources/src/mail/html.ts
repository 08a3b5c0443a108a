import { compile } from "html-to-text";
import type { Setting } from "../draft.ts";
import { limits } from "../limits.ts";

const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];

/** A quote comes out with `>` before each line, as in plain mail. */
const convert = compile({
  wordwrap: false,
  limits: { maxDepth: 200, ellipsis: "…" },
  selectors: [
    { selector: "img", format: "skip" },
    { selector: "title", format: "skip" },
    { selector: "div.gmail_signature", format: "skip" },
    { selector: "a", options: { hideLinkHrefIfSameAsText: true, noAnchorUrl: true } },
    { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    { selector: "td", format: "inlineSurround", options: { suffix: " " } },
    ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false } })),
  ],
});

export function htmlText(html: string, { warn }: Setting): string {
  const [tooFar] = html.matchAll(/<\w/g).drop(limits.htmlTags);
  if (tooFar) warn(`A mail was read only as far as its first ${limits.htmlTags} HTML tags.`);
  return convert(html.slice(0, tooFar?.index));
}
