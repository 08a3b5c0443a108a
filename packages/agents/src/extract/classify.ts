import type { Finding, Signal, TaskType, Urgency } from "@muster/schema";
import { CRITICAL_WORDS, RELAXED_WORDS, SECURITY, URGENT_WORDS } from "../language/cues.ts";
import { affirms, mentions, phrases } from "../language/pattern.ts";
import { plain } from "../language/sentences.ts";
import { outageIn, outagesStatedIn } from "../outage/outage.ts";

type Rating = Pick<Finding, "urgency" | "urgency_from">;

const URGENCY_LABELS: [Urgency, RegExp][] = [
  ["critical", /^(?:(?:priority|severity)\W{1,3})?(?:p0|sev\W?[01]|critical|blocker|outage)$/i],
  ["high", /^(?:(?:priority|severity)\W{1,3})?(?:p1|sev\W?2|urgent|hotfix|high(?:\Wpriority)?)$/i],
  ["low", /^(?:(?:priority|severity)\W{1,3})?(?:p[34]|low(?:\Wpriority)?|minor|trivial)$/i],
];

const LIVE = phrases(
  "prod|production|customers?|users|everyone|site|website|right now|currently|since",
  "(?:having an?|is an?|ongoing|full|total|complete|major|partial) outage",
);

/** Urgency is stated early: further down there are logs. */
const READ_UP_TO = 4000;

/** The source's own priority, or else what the words say. */
export function rate(signal: Signal, fromWords: () => Urgency | undefined): Rating {
  const stated =
    signal.urgency ?? URGENCY_LABELS.find(([, label]) => signal.labels?.some((name) => label.test(name)))?.[0];
  if (stated) return { urgency: stated, urgency_from: "source" };
  const urgency = fromWords();
  return urgency ? { urgency, urgency_from: "words" } : { urgency: "medium", urgency_from: "default" };
}

/** What a title or a few sentences of conversation say. */
export function urgencyOfWords(text: string): Urgency | undefined {
  const outage = outageIn(text);
  if (outage === "live" || affirms(text, CRITICAL_WORDS)) return "critical";
  if ((outage && outage !== "partial") || affirms(text, URGENT_WORDS) || affirms(text, SECURITY)) return "high";
  return mentions(text, RELAXED_WORDS) ? "low" : undefined;
}

const DECLARED = phrases("(?:is|as|a|priority:?|severity:?) (?:p0|sev[ -]?[01])");
const PRESSING = phrases("urgent(?:ly)?|asap|(?:is|as|a|priority:?|severity:?) (?:p1|sev[ -]?2)");

/**
 * What a tracker item says. Its body describes how software behaves ("the node is down, so the client retries"), so an
 * outage there counts only in a sentence about the live system.
 */
export function urgencyOfItem(title: string, body: string): Urgency | undefined {
  const headline = urgencyOfWords(plain(title));
  if (headline === "critical") return headline;
  const text = body.slice(0, READ_UP_TO).replaceAll("\u00a0", " ");
  if (affirms(text, DECLARED) || outagesStatedIn(text).some((sentence) => mentions(sentence, LIVE))) return "critical";
  return affirms(text, PRESSING) ? "high" : headline;
}

/** In order of precedence. */
const LABELS: [TaskType, RegExp][] = [
  ["security", /security|vulnerab/i],
  ["incident", /incident|outage/i],
  ["bug", /\b(?:bug|defect|regression)/i],
  ["feature", /feature|enhancement|improvement|\bstory/i],
  ["question", /question/i],
  ["chore", /chore|docs|documentation|dependenc|maintenance|debt|refactor/i],
];

const TITLES: [TaskType, RegExp][] = [
  [
    "review",
    /^(?:(?:re-?)?review|approve|proofread|sign off)\b|^(?:do|give)\b.{0,30}\breview\b|\blook at (?:my |the )?(?:pr|mr|pull)\b/gi,
  ],
  ["security", SECURITY],
  ["security", /\bsecurity (?:alerts?|updates?)\b/gi],
  [
    "chore",
    /^(?:write|draft|document|send|schedule|book|prepare|renew|rotate|upgrade|bump|chore|docs|refactor|clean)\b/gi,
  ],
  [
    "feature",
    /^(?:add(?! me)|implement|support|build|create|introduce|allow|enable|provide|design|feat(?:ure)?|as an? [\w ]{1,30},? I)\b/gi,
  ],
  [
    "bug",
    phrases(
      "fix|debug|investigate|look into|bugs?|fail(?:s|ed|ing|ures?)?|broken?|breaks|crash\\w*|\\w*errors?|\\w*exceptions?|npe",
      "leak\\w*|regression|flaky|slow|tim(?:e|es|ing)[ -]?outs?|wrong|incorrect\\w*|missing|hangs?|stuck|(?<!#)5\\d\\ds?|cannot|\\w+n't|not",
    ),
  ],
  ["question", /^(?:how|why|what|which|is|does|confirm|clarify|explain|let (?:me|us) know|tell (?:me|us))\b|\?$/gi],
];

export function typeOfLabels(labels: string[] = []): TaskType | undefined {
  return LABELS.find(([, pattern]) => labels.some((label) => pattern.test(label)))?.[0];
}

export function typeOfTitle(title: string): TaskType | undefined {
  return TITLES.find(([, pattern]) => mentions(title, pattern))?.[0];
}
