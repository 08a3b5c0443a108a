import { mentions, phrases } from "../language/pattern.ts";

/** A sort of question, and how a sentence that answers it reads. */
export interface Want {
  noun: string;
  asks: RegExp;
  answers?: RegExp;
  /** Of those, the ones that leave no doubt. */
  settles?: RegExp;
  /** Without such a sentence there is no answer. */
  isStrict?: boolean;
  /** Where the task stands is part of the answer. */
  ofTask?: boolean;
}

const NUMBER =
  "(?<![-:#/])\\d\\w{0,20}(?![-:]\\d)|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w{3,5}teen|twenty|dozens?|hundreds?|half";

const wants: Want[] = [
  {
    noun: "a cause",
    asks: phrases("why", "caus\\w+", "reasons?", "led to", "behind", "how come", "triggered", "what broke"),
    answers: phrases(
      "caus(?:e[sd]?|ing)|because|due to|le(?:d|ads) to|result(?:s|ed|ing)? (?:of|from|in)|triggered|introduced",
      "culprit|traced|turn(?:s|ed) out|reason|(?<=, )so|blocked (?:by|on)|wait(?:s|ing)? (?:for|on)|as a result",
      "stems? from|(?:beg[aiu]ns?|start(?:s|ed))(?: \\w+){0,3} after",
    ),
    settles: phrases("root cause", "caused by", "because", "due to", "traced to"),
    isStrict: true,
  },
  {
    noun: "a remedy",
    asks: /\bwork-?around|\b(?:how|what)\b.{0,40}\b(?:fix\w*|re?solv\w+|mitigat\w+|end|stop)\b/gi,
    answers: phrases(
      "fix\\w*|work-?around|(?:re)?solv\\w+|solution|mitigat\\w+|roll(?:ed|ing)? ?back|revert\\w*|restor\\w+",
      "should|needs? to|must|patch\\w*",
    ),
    settles: phrases("work-?around", "the fix", "resolution", "fixed by", "solution"),
    isStrict: true,
  },
  {
    noun: "a figure",
    asks: phrases("how (?:many|much|long|often|big|large|full|fast|slow)", "what (?:share|percent\\w*)"),
    answers: phrases(NUMBER),
    isStrict: true,
  },
  {
    noun: "a time",
    asks: phrases("^when", "(?:since|by|until) when", "deadline", "due(?! to)", "what (?:time|date|day)"),
    answers: phrases(
      "\\d\\d?:\\d\\d|\\d{4}-\\d\\d-\\d\\d|\\d\\d? ?[ap]m|today|tomorrow|yesterday|tonight|eod|\\w{3,6}day",
      "(?:next|last|this|within an?|end of(?: the)?) (?:week|month|quarter|year|morning|sprint)",
      `(?:${NUMBER}) (?:minute|hour|day|week|month)s?`,
    ),
    ofTask: true,
  },
  { noun: "a person", asks: phrases("who", "whom", "whose"), ofTask: true },
  {
    noun: "a status",
    asks: phrases("status", "progress", "state of", "latest", "^(?:is|are|was|were|has|have|did)"),
    ofTask: true,
  },
];

const ANYTHING: Want = { noun: "an answer", asks: /^/g };

export function wantOf(question: string): Want {
  const want = wants.find(({ asks }) => mentions(question, asks)) ?? ANYTHING;
  // Only a number that stands by the thing that is counted says how many there are.
  const counted = /\bhow many ([a-z]{3,30}?)(?:ies|e?s)?\b/i.exec(question)?.[1];
  if (!counted || !want.isStrict) return want;
  const answers = phrases(
    `(?:${NUMBER})\\+?(?: [\\w-]+){0,2} ${counted}\\w*`,
    `${counted}[\\w ]{0,20}(?::| to| of| at) \\d+`,
  );
  return { ...want, answers };
}
