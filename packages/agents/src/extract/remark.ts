import type { Finding, Signal } from "@muster/schema";
import { affirms } from "../language/affirms.ts";
import { oneOf, phrases } from "../language/pattern.ts";
import { openingLine } from "./explicit.ts";
import { excerpt, plain } from "./sentences.ts";
import { cut } from "./title.ts";

const FINISHED =
  "done|fixed|resolved|merged|deployed|shipped|sent|finished|completed|handled|sorted|taken care of|back up";

const SETTLED = new RegExp(
  oneOf(
    `(?<=^|[.,!:—–-] )(?:@\\S+ |ok(?:ay)? |yep |all |just |already |and )*(?:${FINISHED})(?=[.,!]|$| (?:now|it|this|that|in|by|and|[—–-])\\b| \\W)`,
    `\\b(?:it|this|that|everything|we(?=\\S* (?:are )?back))(?:'s|'re| are| is| has been| was| should be) (?:all |now |already )?(?:${FINISHED})\\b`,
    `\\bI(?:'ve| have)? (?:just |already )?(?:${FINISHED}|did|took care of) (?:it|this|that)\\b|\\bthat fixed it\\b`,
  ),
  "gi",
);
const WITHDRAWN = phrases(
  "never ?mind|nvm|no longer (?:needed|necessary)|not needed any ?more|no need(?: any ?more|(?=[.,!]|$))|false alarm",
  "(?:ignore|disregard|scratch|cancel) (?:that|this|my (?:last|previous|earlier))",
);
const UNFINISHED = /\?|\b(?:but|except|almost|nearly|half|partly|partially|still|yet)\b/i;

/** What is left of a signal that asks for nothing. It can join a task, and never starts one. */
export function remark(signal: Signal, ownWords: string, extra: Pick<Finding, "assignee" | "dropped"> = {}): Finding {
  const quote = openingLine(ownWords ? { id: signal.id, title: "", body: ownWords } : signal);
  const text = plain(ownWords.slice(0, 400).replace(/\n+/g, ". ").replaceAll("✅", " done. "));
  const settles = affirms(text, WITHDRAWN) || (affirms(text, SETTLED) && !UNFINISHED.test(text));
  return {
    slot: "remark",
    role: "remark",
    title: cut(plain(quote)),
    type: "chore",
    urgency: "medium",
    urgency_from: "default",
    state: "open",
    starts_in: "triage",
    confidence: 0.45,
    quote,
    context: excerpt(ownWords),
    ...(settles && { settles }),
    ...extra,
  };
}
