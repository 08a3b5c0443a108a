import { partition, uniq, uniqBy } from "es-toolkit";
import { WORD } from "../language/words.ts";
import { NUMBERED, stemsOf } from "./stems.ts";
import { type Want, wantOf } from "./wants.ts";

/** Words that frame a question and are no part of its subject. */
const FRAMING = new Set(
  stemsOf(
    `cause root reason led behind come trigger happen go went gone wrong know known tell explain describe summarize
    summarise summary overview investigate research find found look figure out up show give get got need want say said
    think mean exactly currently current now right still yet already recent recently latest status state progress
    update news anything something anyone someone everything thing many much long often own owner
    assign assignee work handle due deadline no not whether whom whose ever see seen make made take took
    start begin began fix solve resolve mitigate workaround issue problem team detail information info mention report
    ask decide far over last discuss regarding affect impact share percent percentage big large full today done finish may
    might must shall let keep kept bad involve bug ticket task item change complain choose chose pick
    select stand like really actually main biggest open one`,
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
  "login signin authentication auth",
  "configuration config setting",
  "pay payment",
  "expire expiry expiration",
  "retire retirement deprecate deprecation sunset",
  "migrate migration",
  "vulnerability vulnerable cve",
  "production prod",
  "documentation docs",
  "photo image picture",
  "start begin began since",
].map((line) => line.split(" "));

const KIN_OF = new Map(
  KIN.flatMap((forms) => {
    const stems = forms.flatMap(stemsOf);
    return stems.map((stem) => [stem, { forms, stems }] as const);
  }),
);

export interface Concept {
  /** As the asker wrote it. */
  word: string;
  /** The words that stand for it, its own first. */
  forms: string[];
  stems: string[];
  /** A name or number. A source that lacks it speaks of something else. */
  isName: boolean;
}

export interface ParsedQuestion {
  want: Want;
  concepts: Concept[];
  /** The stems of its framing words, which only tell good passages from better ones. */
  hints: Set<string>;
}

const CONCEPTS_AT_MOST = 16;
const TERM = new RegExp(String.raw`${NUMBERED.source}|\p{N}{1,20}(?:\.\p{N}{1,20}){1,9}|${WORD}`, "gu");
/** Framing words that are not left to `FRAMING`, where their stems would also take "response" and "availability". */
const SKIPPED = /\b(?:\w{2,6}n['’]t|cannot|in charge|responsible|available)\b/gi;

function conceptsOf(word: string, isName: boolean): Concept[] {
  const stems = stemsOf(word);
  return (stems[0]?.includes("-") ? stems.slice(0, 1) : stems).map((stem) => {
    const kin = KIN_OF.get(stem) ?? { forms: [], stems: [] };
    return { word, forms: uniq([word.toLowerCase(), ...kin.forms]), stems: uniq([...kin.stems, stem]), isName };
  });
}

export function readQuestion(text: string): ParsedQuestion {
  const hasCase = /\s\p{Ll}{2}/u.test(text);
  const plain = text.replace(SKIPPED, "").replace(/\b(log|sign) in\b/gi, "$1in");
  const all = [...plain.matchAll(TERM)].flatMap(({ 0: word, index, input }) => {
    const opensSentence = /(?:^|[.?!:\n])\W*$/.test(input.slice(Math.max(0, index - 4), index));
    return conceptsOf(word, /\p{N}/u.test(word) || (hasCase && !opensSentence && /^\p{Lu}/u.test(word)));
  });
  const [framing, subject] = partition(all, ({ stems }) => stems.some((stem) => FRAMING.has(stem)));
  return {
    want: wantOf(text),
    concepts: uniqBy(subject, ({ stems }) => stems[0]).slice(0, CONCEPTS_AT_MOST),
    hints: new Set(framing.flatMap(({ stems }) => stems)),
  };
}

export function tasksNamedIn(text: string): number[] {
  return uniq([...text.matchAll(/\bMU[- ]?(\d{1,9})\b/gi)].map(([, id]) => Number(id))).slice(0, CONCEPTS_AT_MOST);
}

/** The subject, in the asker's words. */
export function subjectOf(concepts: Concept[]): string {
  return uniq(concepts.map(({ word }) => word)).join(" ");
}
