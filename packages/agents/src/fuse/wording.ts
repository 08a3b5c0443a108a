import { type Finding, isHidden, type Marks, type Signal } from "@muster/schema";
import { uniq } from "es-toolkit";
import { isVerb } from "../extract/verbs.ts";
import { words } from "../language/words.ts";
import { identifiersIn, properNamesIn } from "./identifiers.ts";
import { ACTIONS, COMMONPLACE, DEALING, PHRASES, TERMS } from "./vocabulary.ts";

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
  const telling = words(text.replace(NOT_PROSE, " ").replace(PHRASE, meaningOf)).filter(
    (word) => !COMMONPLACE.has(word) && IS_WORD.test(word),
  );
  return uniq(telling.map((word) => TERMS.get(word) ?? word));
}

/** A request's title opens with its verb. */
function actionIn(verb: string): string | undefined {
  const [stem] = words(verb);
  return stem === undefined || DEALING.has(stem) ? undefined : (ACTIONS.get(stem) ?? TERMS.get(stem) ?? stem);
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
  if (isHidden(role)) return role === "request";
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
