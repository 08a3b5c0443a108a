import { compile } from "html-to-text";

const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];
/** The parser's cost grows faster than the nesting, and no person writes this much in a mail. */
const MOST_CHARACTERS = 1_000_000;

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

export function htmlText(html: string): string {
  return convert(html.replace(/\bsrc="data:[^"]*/g, 'src="').slice(0, MOST_CHARACTERS));
}
