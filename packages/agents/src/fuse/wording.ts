import { type Finding, isHidden, type Marks, type Signal } from "@muster/schema";
import { uniq } from "es-toolkit";
import { words } from "../similar/words.ts";
import { identifiersIn } from "./identifiers.ts";
import { ACTIONS, COMMONPLACE, DEALING, PHRASES, SYMPTOMS, SYNONYMS } from "./vocabulary.ts";

/** A text says what it is about in its opening words. Logs and traces further down only blur that. */
const OPENING_CHARACTERS = 240;
const NOT_PROSE = /https?:\/\/\S+|@[\w.-]+/g;

type Wording = Pick<Marks, "subject" | "detail" | "identifiers" | "action">;

function termsIn(text: string): string[] {
  const plain = PHRASES.reduce((prose, [phrase, word]) => prose.replace(phrase, word), text.replace(NOT_PROSE, " "));
  const terms = words(plain).map((word) => SYMPTOMS.get(word) ?? SYNONYMS.get(word) ?? word);
  return uniq(terms.filter((term) => !COMMONPLACE.has(term) && !/^\d|^[a-z]$/.test(term)));
}

/** A request's title opens with its verb. */
export function actionOf(title: string): string | undefined {
  const verb = words(title.slice(0, 40))[0];
  return verb === undefined || DEALING.has(verb) ? undefined : (ACTIONS.get(verb) ?? verb);
}

function openingOf(signal: Signal, finding: Finding, sole: boolean): string {
  if (!isHidden(finding.role)) return signal.body.slice(0, OPENING_CHARACTERS);
  // Beside other findings, the passage around a quote may well be about one of them.
  const passage = (sole && finding.context) || finding.quote;
  const heading = sole && signal.kind === "email" ? `${signal.title.slice(0, OPENING_CHARACTERS)}\n` : "";
  return heading + passage.slice(0, 2 * OPENING_CHARACTERS);
}

export function wordingOf(signal: Signal, finding: Finding, sole: boolean): Wording {
  const title = finding.title.slice(0, OPENING_CHARACTERS);
  const opening = openingOf(signal, finding, sole);
  const subject = termsIn(title);
  const detail = termsIn(opening).filter((term) => !subject.includes(term));
  return {
    subject: subject.join(" "),
    detail: detail.join(" "),
    identifiers: identifiersIn(title, opening).join(" ") || undefined,
    action: finding.role === "request" ? actionOf(title) : undefined,
  };
}
