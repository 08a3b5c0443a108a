import { type Candidate, type Finding, isHidden, type Marks, type Signal } from "@muster/schema";
import { uniq } from "es-toolkit";
import { isVerb } from "../language/verbs.ts";
import { words } from "../language/words.ts";
import { identifiersConflict, identifiersIn, properNamesIn } from "./identifiers.ts";

function termsByWord(table: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(table).flatMap(([term, list]) => words(list).map((word) => [word, term])));
}

/** One term for each group of words that mean the same. The term for a symptom starts with `!`. */
const TERMS = termsByWord({
  "!failing": `fail failure error broken broke breaks down outage unavailable unreachable unable cannot crash dead
    rejected refused exception offline bouncing missing blank empty disappeared vanished`,
  "!slow": "slow slowly slowness sluggish latency lag laggy forever crawling delay late backlog piling behind",
  "!full": "full exhausted exhaustion capacity",
  "!expiring": "expire expiry expiration lapse renew renewal",
  "!wrong": "wrong incorrect incorrectly mismatch inaccurate garbled",
  "!doubled": "duplicate twice double",

  login: "login signin logon authentication auth",
  database: "database db postgres postgresql mysql",
  certificate: "certificate cert ssl tls",
  mail: "email mail",
  payment: "payment pay paid",
  memory: "memory oom ram heap",
  image: "image photo picture",
  docs: "docs documentation",
  config: "config configuration",
  deploy: "deploy deployment rollout",
  repository: "repository repo",
  flaky: "flaky flakiness flake",
  launch: "launch startup",
  delete: "delete deletion erase erasure",
});

/** Phrases that stand for other words. What is stuck may be called slow or broken, so it is both. */
const PHRASES: [pattern: string, meaning: string][] = [
  ["(?:log|sign)(?:s|ged|ging|ed|ing)?[ -]in(?:to)?", "login"],
  ["check(?:ing)?[ -]out", "checkout"],
  ["tim(?:e|es|ed|ing) ?outs?|504s?|stuck|stalled|hang(?:s|ing)?|hung|frozen|freezes", "slow failing"],
  ["can['’]t|\\w*(?:not|n['’]t|stopped) (?:work|load|respond)(?:ing)?|5(?:xx|0[023])s?|locked out", "failing"],
  ["(?:nobody|no one) can|(?:not|never) (?:arriv|receiv|deliver)\\w{1,3}", "failing"],
  ["cross-site scripting", "xss"],
  ["(?:running |ran )?out of (?:disk )?space|(?:low )?disk space(?: low)?", "disk full"],
  ["fill(?:s|ing) up", "full"],
  ["p9[059]", "latency"],
  ["e-mails?", "mail"],
  ["k8s", "kubernetes"],
];

/** Words that any report or request might hold, and so say nothing of which one it is. */
const GENERIC_WORDS = new Set(
  words(`issue problem bug incident alert firing critical urgent urgently warning high low rate above below over under
  threshold percent success service server system app application page site customer user people team client everyone
  everybody anyone someone anybody somebody nobody none no not today tomorrow yesterday morning afternoon evening night
  tonight week monday tuesday wednesday thursday friday saturday sunday now still since last next first minute min hour
  day second time ago right really very many multiple several every each any one two three few lot get got getting see
  seen seem look like think know need want make take go going come keep try tried say said tell told show use using used
  work new old return throw happen affect cause start begin began asap soon up out off back only even yet fyi heads hello dear
  regards thank sorry ok okay yes sure thing something anything anywhere everywhere else same way let us fwd fw eod prod
  production investigate fix check handle resolve debug help find found figure sort dig request around through until per
  via may might must won isn doesn didn aren wasn haven hasn completely entire whole nearly almost immediately currently
  within without near due pr following latest version case code`),
);

/** Verbs that ask for a matter to be dealt with, and for no piece of work beside it. */
const GENERIC_VERBS = new Set(
  words(`look investigate fix check handle resolve debug patch take work help find figure sort dig triage diagnose
  troubleshoot address deal pick own see get finish repair solve treat`),
);

/** Verbs that ask for the same piece of work. */
const ACTIONS = termsByWord({
  change: "change add build create implement make put set support update upgrade bump",
  write: "write draft prepare document",
  review: "review approve",
  revert: "revert roll rollback",
  send: "send share forward",
  grant: "grant give provide",
  delete: "remove delete drop erase",
  run: "run rerun schedule",
});

type Wording = Pick<Marks, "subject" | "detail" | "identifiers" | "proper" | "action">;

/** A text says what it is about in its opening words. Logs and traces further down only blur that. */
const OPENING_CHARACTERS = 160;
const NOT_PROSE = /https?:\/\/\S+|@[\w.-]+|\b[A-Z]{3,10}-\d{2,9}\b/g;
const IS_WORD = /^(?![a-z]$)\p{L}/u;
const PHRASE = new RegExp(String.raw`\b(?:${PHRASES.map(([pattern]) => `(${pattern})`).join("|")})\b`, "gi");

export function isSymptom(term: string): boolean {
  return term.startsWith("!");
}

function meaningOf(_phrase: string, ...groups: unknown[]): string {
  return PHRASES[groups.findIndex(Boolean)]?.[1] ?? "";
}

function termsIn(text: string): string[] {
  const distinctive = words(text.replace(NOT_PROSE, " ").replace(PHRASE, meaningOf)).filter(
    (word) => !GENERIC_WORDS.has(word) && IS_WORD.test(word),
  );
  return uniq(distinctive.map((word) => TERMS.get(word) ?? word));
}

/** A request's title opens with its verb. */
function actionIn(verb: string): string | undefined {
  const [stem] = words(verb);
  return stem === undefined || GENERIC_VERBS.has(stem) ? undefined : (ACTIONS.get(stem) ?? TERMS.get(stem) ?? stem);
}

function openingOf(signal: Signal, finding: Finding, sole: boolean): string {
  if (!isHidden(finding.role)) return signal.body.slice(0, OPENING_CHARACTERS);
  // Beside other findings, the passage around a quote may well be about one of them.
  const passage = (sole && finding.context) || finding.quote;
  const heading = sole && signal.kind === "email" ? `${signal.title.slice(0, OPENING_CHARACTERS)}\n` : "";
  return heading + passage.slice(0, 2 * OPENING_CHARACTERS);
}

/** What a title is about: a request without its verb, and a report without what follows from it. */
function subjectIn(title: string, { role }: Finding, verb: string): string[] {
  if (role === "request") return termsIn(title.slice(verb.length));
  const clause = isHidden(role) ? termsIn(title.split(/, |\. /, 1)[0] ?? "") : [];
  return clause.some(isSymptom) && !clause.every(isSymptom) ? clause : termsIn(title);
}

/** Who asks whom is no part of the matter. */
function partiesOf({ author = "", to = [] }: Signal, { role, assignee = to[0] ?? "" }: Finding): string[] {
  return isHidden(role) ? words(`${assignee.split("@", 1)[0]} ${author.split("@", 1)[0]}`.slice(0, 100)) : [];
}

function opensWithAction({ kind }: Signal, { role }: Finding, verb: string, subject: string[]): boolean {
  if (isHidden(role)) return role === "request" && isVerb(verb.toLowerCase());
  // "Export fails" opens with a noun.
  return kind !== "alert" && !subject.some(isSymptom) && isVerb(verb.toLowerCase());
}

export function wordingOf(signal: Signal, finding: Finding, sole: boolean): Wording {
  const { title, role } = finding;
  const opening = openingOf(signal, finding, sole);
  const verb = /^[A-Za-z-]*/.exec(title)?.[0] ?? "";
  const parties = partiesOf(signal, finding);
  // A title may open with a greeting: "Mina, the export fails".
  const subject = subjectIn(title, finding, verb).filter(
    (term, at) => at > 0 || role === "request" || !parties.includes(term),
  );
  const known = [...subject, ...parties, ...(role === "request" ? termsIn(verb) : [])];
  const detail = termsIn(isHidden(role) ? `${opening}\n${title}` : opening).filter((term) => !known.includes(term));
  const proper = termsIn(properNamesIn(`${title}\n${opening}`)).filter((term) => !parties.includes(term));
  return {
    subject: subject.join(" "),
    detail: detail.join(" "),
    identifiers: identifiersIn(title, opening).join(" ") || undefined,
    proper: proper.join(" ") || undefined,
    action: opensWithAction(signal, finding, verb, subject) ? actionIn(verb) : undefined,
  };
}

/** A candidate's wording, unpacked for comparing. Symptoms are kept apart from the things that have them. */
export interface Terms {
  subject: string[];
  all: Set<string>;
  symptoms: string[];
  identifiers: string[];
  proper: string[];
}

const BORROWED_TERMS = 3;
const unpacked = new WeakMap<Candidate, Terms>();

function listOf(joined: string | undefined): string[] {
  return joined ? joined.split(" ") : [];
}

function unpack({ marks }: Candidate): Terms {
  const [subject, detail] = [listOf(marks.subject), listOf(marks.detail)];
  const things = [...subject, ...detail].filter((term) => !isSymptom(term));
  const named = subject.filter((term) => !isSymptom(term));
  return {
    // "Find out why" leaves it to the words around it to say what it is about.
    subject: named.length > 0 ? named : things.slice(0, BORROWED_TERMS),
    all: new Set(things),
    symptoms: [...(subject.some(isSymptom) ? subject : detail), ...listOf(marks.action)].filter(isSymptom),
    identifiers: listOf(marks.identifiers),
    proper: listOf(marks.proper),
  };
}

export function termsOf(candidate: Candidate): Terms {
  const terms = unpacked.get(candidate) ?? unpack(candidate);
  unpacked.set(candidate, terms);
  return terms;
}

/** The terms by which it looks for others' subjects. What is pressing looks by all that it has. */
export function soughtTerms(candidate: Candidate): string[] {
  const isPressing = candidate.urgency === "critical" || candidate.urgency === "high";
  return isPressing ? [...termsOf(candidate).all] : termsOf(candidate).subject;
}

export function sharedTerms(a: Candidate, b: Candidate): string[] {
  return [...termsOf(a).all.intersection(termsOf(b).all)];
}

/** The share of one subject that the other text has anywhere. */
export function coverage(ours: Terms, theirs: Terms): number {
  let covered = 0;
  for (const term of ours.subject) if (theirs.all.has(term)) covered++;
  return covered / (ours.subject.length || 1);
}

/** Whether `talk` asks for the work that `other` stands for, and not for something beside it such as a post-mortem. */
export function asksFor(talk: Candidate, other: Candidate): boolean {
  const { action } = talk.marks;
  if (talk.role !== "request" || action === undefined) return true;
  if (action === other.marks.action || termsOf(other).symptoms.includes(action)) return true;
  if (other.role === "request") return false;
  // "Add…" or "update…" is the work itself only if it brings nothing new, such as tests or monitoring.
  const isChange = action === "change" && (!talk.marks.subject || coverage(termsOf(talk), termsOf(other)) === 1);
  return isChange || (action === "delete" && termsOf(other).subject.includes(action));
}

export function haveOtherIdentifiers(a: Candidate, b: Candidate): boolean {
  return identifiersConflict(termsOf(a).identifiers, termsOf(b).identifiers);
}
