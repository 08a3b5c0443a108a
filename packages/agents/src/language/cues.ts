import { affirms, mentions, phrases } from "./pattern.ts";
import { words } from "./words.ts";

// Every exported pattern is global: test it with `affirms` or `mentions`.

export const SECURITY = phrases(
  "vulnerab(?:le|ility|ilities)|CVE-\\d+-\\d+|CVEs?|XSS|CSRF|SSRF|RCE|exploit(?:s|ed|able)?|breach(?:ed)?|phishing|malware",
  "(?:sql|command|code) injection|cross-site scripting|remote code execution|privilege escalation|auth(?:entication)? bypass",
  "security (?:hole|flaw|issue|bug|incident|patch|fix|advisory|risk)",
  "(?:leaked|exposed|compromised) (?:\\w+ )?(?:credentials?|secrets?|tokens?|keys?|passwords?|accounts?)",
  "(?:committed|pushed) (?:\\w+ ){0,3}(?:credentials?|secrets?|tokens?|keys?|passwords?) to (?:\\w+ )?public",
  "can (?:see|read|access) (?:other|another|each other's) (?:user|customer|tenant)s?",
);

/** After "outage" or "P0", these make it the name of a document or a feature, and no event. */
export const NO_EVENT =
  "(?! (?:alert )?(?:banners?|history|reports?|summary|templates?|process|policy|communications?|guidelines|definitions?|means|count|noise|labels?)\\b)";

export const CRITICAL_WORDS = phrases(`(?:p0|sev[ -]?[01])${NO_EVENT}|severity[ :-]{1,2}(?:[01]|critical)`);

export const URGENT_WORDS = phrases(
  "p1|sev[ -]?2|urgent(?:ly)?|expedited?|asap|as soon as possible|immediately|right away|emergency|(?:high|top|highest)[ -]priority",
  "(?:is|it's|as) critical|time[ -]sensitive",
);

export const RELAXED_WORDS = phrases(
  "p[34]|low[ -]priority|no (?:rush|hurry)|not urgent|nice[ -]to[ -]have|when(?:ever)? you (?:get|have) (?:a chance|time|a moment)",
);

const NON_PRODUCTION = phrases(
  "staging|sandbox|(?<!@)(?:dev|qa)(?! teams?\\b)|ci|tests?|testing|local(?:ly|host)?|preview|demo",
);
const PRODUCTION = phrases("prod|production|customers?|all users");

/** Whether a sentence is about a place where a fault harms nobody. */
export function isNonProduction(sentence: string): boolean {
  return mentions(sentence, NON_PRODUCTION) && !affirms(sentence, PRODUCTION);
}

const FILLER =
  /^(?:to ?do|tbd|tba|wip|n\/?a|none|nothing|misc|test(?:ing)?|untitled|no (?:title|subject|action items?)|action items?|next steps?|(?:see|as|same as) (?:above|below|attached|discussed)|(?:fix|do|check|handle|look (?:at|into)|take care of|work on|follow up on) (?:it|this|that|these|stuff|things)|follow[ -]?up|take a look|have a look|bug|issue|problem|help|question|update|fix|stuff|things)$/i;

/** Whether a title says nothing of its work. */
export function isFiller(title: string): boolean {
  return title.length < 40 && FILLER.test(title.replace(/^[\s\p{P}]+|[\s\p{P}]+$/gu, ""));
}

const DENSE_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

/** For measuring a text: a Chinese, Japanese or Korean character says about as much as three Latin letters. */
export function spelledOut(text: string): string {
  return text.replace(DENSE_SCRIPT, "xxx");
}

const EMPTY_WORDS = new Set(
  words(
    `something anything everything thing stuff issue problem bug error wrong broken weird strange not no doesn isn work
    help fix look check need someone anyone urgent asap seems really now happening going few various`,
  ),
);

export function titleLength(title: string): number {
  return spelledOut(title).length;
}

/** Whether a title names its subject, unlike "Something is really wrong, please help". */
export function isSpecific(title: string): boolean {
  return words(title).filter((word) => !EMPTY_WORDS.has(word)).length >= 2;
}
