import { uniq, uniqBy } from "es-toolkit";
import { mentions, phrases } from "../language/pattern.ts";
import { WORD, words } from "../language/words.ts";

/** Such as db-2 or SHOP-17, whose parts mean nothing apart. */
const NUMBERED = /(?<![\p{L}\p{N}])\p{L}{1,20}-\p{N}{1,12}(?![\p{L}\p{N}])/gu;

/** The words by which a question and a passage are compared.  */
export function stemsOf(text: string): string[] {
  const numbered = text.toLowerCase().match(NUMBERED) ?? [];
  const plain = words(text.replace(NUMBERED, (name) => name.replace(/-.*/, "")).replace(/\b(log|sign) in\b/gi, "$1in"));
  return [...numbered, ...plain];
}

/** A sort of question, and how a sentence that answers it reads. */
interface QuestionKind {
  noun: string;
  asks: RegExp;
  answers?: RegExp;
  /** Without such a sentence there is no answer. */
  isStrict?: boolean;
  /** Where the task stands is part of the answer. */
  ofTask?: boolean;
}

const NUMBER =
  "(?<![-:#/])\\d\\w{0,20}(?![-:]\\d)|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w{3,5}teen|twenty|dozens?|hundreds?|half";

const kinds: QuestionKind[] = [
  {
    noun: "a cause",
    asks: phrases("why", "caus\\w+", "reasons?", "led to", "behind", "how come", "triggered", "what broke"),
    answers: phrases(
      "caus(?:e[sd]?|ing)|because|due to|le(?:d|ads) to|result(?:s|ed|ing)? (?:of|from|in)|triggered|introduced",
      "culprit|traced|turn(?:s|ed) out|reason|(?<=, )so|blocked (?:by|on)|wait(?:s|ing)? (?:for|on)|as a result",
      "stems? from|(?:beg[aiu]ns?|start(?:s|ed))(?: \\w+){0,3} after",
    ),
    isStrict: true,
  },
  {
    noun: "a remedy",
    asks: /\bwork-?around|\b(?:how|what)\b.{0,40}\b(?:fix\w*|re?solv\w+|mitigat\w+|end|stop)\b/gi,
    answers: phrases(
      "fix\\w*|work-?around|(?:re)?solv\\w+|solution|mitigat\\w+|roll(?:ed|ing)? ?back|revert\\w*|restor\\w+",
      "should|needs? to|must|patch\\w*",
    ),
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

const ANYTHING: QuestionKind = { noun: "an answer", asks: /^/g };

export function kindOf(question: string): QuestionKind {
  const kind = kinds.find(({ asks }) => mentions(question, asks)) ?? ANYTHING;
  // Only a number that stands by the thing that is counted says how many there are.
  const counted = /\bhow many ([a-z]{3,30}?)(?:ies|e?s)?\b/i.exec(question)?.[1];
  if (!counted || !kind.isStrict) return kind;
  const answers = phrases(
    `(?:${NUMBER})\\+?(?: [\\w-]+){0,2} ${counted}\\w*`,
    `${counted}[\\w ]{0,20}(?::| to| of| at) \\d+`,
  );
  return { ...kind, answers };
}

/** Words that frame a question and are no part of its subject. */
const FRAMING = new Set(
  stemsOf(
    `cause root reason led behind come trigger happen go went gone wrong know known tell explain describe summarize
    summarise summary overview investigate research find found look figure out up show give get got need kind say said
    think mean exactly currently current now right still yet already recent recently latest status state progress
    update news anything something anyone someone everything thing many much long often own owner
    assign assignee work handle due deadline no not whether whom whose ever see seen make made take took
    start begin began fix solve resolve mitigate workaround issue problem team detail information info mention report
    ask decide far over last discuss regarding affect impact share percent percentage big large full today done finish may
    might must shall let keep kept bad involve bug ticket task item change complain choose chose pick
    select stand like really actually main biggest open one`,
  ),
);

export interface Concept {
  /** As the asker wrote it. */
  word: string;
  stem: string;
  /** A name or number. A source that lacks it speaks of something else. */
  isName: boolean;
}

export interface ParsedQuestion {
  text: string;
  kind: QuestionKind;
  concepts: Concept[];
}

const CONCEPTS_AT_MOST = 16;
const TERM = new RegExp(String.raw`${NUMBERED.source}|\p{N}{1,20}(?:\.\p{N}{1,20}){1,9}|${WORD}`, "gu");
/** Framing words that are not left to `FRAMING`, where their stems would also take "response" and "availability". */
const SKIPPED = /\b(?:\w{2,6}n['’]t|cannot|in charge|responsible|available)\b/gi;

function conceptsOf(word: string, isName: boolean): Concept[] {
  const stems = stemsOf(word);
  return (stems[0]?.includes("-") ? stems.slice(0, 1) : stems).map((stem) => ({ word, stem, isName }));
}

export function readQuestion(text: string): ParsedQuestion {
  const hasCase = /\s\p{Ll}{2}/u.test(text);
  const plain = text.replace(SKIPPED, "").replace(/\b(log|sign) in\b/gi, "$1in");
  const all = [...plain.matchAll(TERM)].flatMap(({ 0: word, index, input }) => {
    const opensSentence = /(?:^|[.?!:\n])\W*$/.test(input.slice(Math.max(0, index - 4), index));
    return conceptsOf(word, /\p{N}/u.test(word) || (hasCase && !opensSentence && /^\p{Lu}/u.test(word)));
  });
  const subject = all.filter(({ stem }) => !FRAMING.has(stem));
  return { text, kind: kindOf(text), concepts: uniqBy(subject, ({ stem }) => stem).slice(0, CONCEPTS_AT_MOST) };
}

export function tasksNamedIn(text: string, most = CONCEPTS_AT_MOST): number[] {
  return uniq([...text.matchAll(/\bMU[- ]?(\d{1,9})\b/gi)].map(([, id]) => Number(id))).slice(0, most);
}

/** The subject, in the asker's words. */
export function subjectOf(concepts: Concept[]): string {
  return uniq(concepts.map(({ word }) => word)).join(" ");
}
