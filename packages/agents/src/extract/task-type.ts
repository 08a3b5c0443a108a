import type { TaskType } from "@muster/schema";
import { SECURITY } from "../language/cues.ts";
import { mentions, phrases } from "../language/pattern.ts";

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
