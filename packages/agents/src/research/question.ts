import { uniq, uniqBy } from "es-toolkit";
import { mentions, words as phrases } from "../language/pattern.ts";
import { words } from "../similar/words.ts";

/** A sort of question, and how a sentence that answers it reads. */
export interface Want {
  noun: string;
  asks: RegExp;
  answers?: RegExp;
  /** Without such a sentence there is no answer. */
  isStrict?: boolean;
  /** Where the task stands is part of the answer. */
  ofTask?: boolean;
}

const NUMBER =
  "\\d\\w*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|twenty|dozens?|hundreds?|half";

const wants: Want[] = [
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
  { noun: "a person", asks: phrases("who", "whom", "whose"), answers: /@\w|\bI(?:['’]ll| will)\b/g, ofTask: true },
  {
    noun: "a status",
    asks: phrases("status", "progress", "state of", "latest", "^(?:is|are|was|were|has|have|did)"),
    ofTask: true,
  },
];

const ANYTHING: Want = { noun: "an answer", asks: /^/g };

/** Words that frame a question and are no part of its subject. */
const FRAMING = new Set(
  words(
    `cause root reason led behind come trigger happen go went gone wrong know known tell explain describe summarize
    summarise summary overview investigate research find found look figure out up show give get got need want say said
    think mean exactly currently current now right still yet already recent recently latest status state progress
    update news anything something anyone someone everything thing many much long often own owner responsible
    assign assignee work handle charge due deadline no not whether whom whose ever see seen make made take took use
    start begin began fix solve resolve mitigate workaround issue problem team detail information info mention report
    ask decide far over last discuss regarding affect impact share percent percentage big large today done finish may
    might must shall let keep kept bad involve available`,
  ),
);

/** Each line's words stand for one another. */
const KIN = [
  "outage down downtime incident unavailable offline",
  "fail failure error broken broke break crash",
  "slow slowness latency sluggish slowdown",
  "deploy deployment release rollout",
  "database db",
  "certificate cert",
  "customer user client",
  "mail email",
  "authentication auth login signin",
  "configuration config setting",
  "pay payment",
  "expire expiry expiration",
  "retire retirement deprecate deprecation sunset",
  "migrate migration",
  "vulnerability vulnerable cve",
  "production prod",
  "documentation docs",
  "photo image picture",
].map((line) => line.split(" "));

export interface Concept {
  /** As the asker wrote it. */
  word: string;
  /** The words that stand for it, its own first. */
  forms: string[];
  stems: string[];
  /** A name or number. A source that lacks it speaks of something else. */
  isName: boolean;
}

export interface Question {
  want: Want;
  concepts: Concept[];
}

const CONCEPTS_AT_MOST = 16;
const TOKEN = /\p{N}{1,20}(?:\.\p{N}{1,20})+|[\p{L}\p{M}\p{N}]{1,60}/gu;

function conceptsOf(word: string, isName: boolean): Concept[] {
  const stems = words(word).filter((stem) => isName || !FRAMING.has(stem));
  return stems.map((stem) => {
    const kin = KIN.find((line) => line.some((form) => words(form)[0] === stem)) ?? [];
    return { word, forms: [word.toLowerCase(), ...kin], stems: [stem, ...kin.flatMap(words)], isName };
  });
}

export function readQuestion(text: string): Question {
  const hasCase = /\s\p{Ll}{4}/u.test(text);
  const concepts = [...text.replace(/n['’]t\b/g, " not").matchAll(TOKEN)].flatMap(({ 0: word, index, input }) => {
    const opensSentence = /(?:^|[.?!:\n])\W*$/.test(input.slice(Math.max(0, index - 4), index));
    return conceptsOf(word, /\p{N}/u.test(word) || (hasCase && !opensSentence && /^\p{Lu}/u.test(word)));
  });
  return {
    want: wants.find(({ asks }) => mentions(text, asks)) ?? ANYTHING,
    concepts: uniqBy(concepts, ({ stems }) => stems[1] ?? stems[0]).slice(0, CONCEPTS_AT_MOST),
  };
}

export function tasksNamedIn(text: string): number[] {
  return uniq([...text.matchAll(/\bMU[- ]?(\d{1,9})\b/gi)].map(([, id]) => Number(id))).slice(0, CONCEPTS_AT_MOST);
}

/** The subject, in the asker's words. */
export function subjectOf(concepts: Concept[]): string {
  return uniq(concepts.map(({ word }) => word)).join(" ");
}
