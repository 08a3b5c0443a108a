import { words } from "../language/words.ts";

/** Of a statement's words, the share that its grounds must have. */
const SUPPORTED_FROM = 0.3;

/** What can be checked letter by letter: addresses, ids and figures. */
const PARTICULAR =
  /(?:https?:\/\/|www\.)[^\s)\]>"”]{0,500}[\w/]|\b[A-Z]{1,10}-\d{1,9}\b|\d{1,20}(?:[.:]\d{1,20}){0,5}/g;
const CITATION_OR_ITEM = /\[\d{1,3}\]|^ {0,8}\d{1,2}[.)] /gm;

function particularsOf(text: string): string[] {
  return (text.match(PARTICULAR) ?? []).map((found) => found.replace(/^0+(?=\d)/, ""));
}

/** The addresses, ids and figures in a text that its grounds do not have. */
export function inventedIn(text: string, grounds: string): string[] {
  const known = new Set([...particularsOf(grounds), ...particularsOf(grounds.replace(/[-:/]/g, " "))]);
  return [...new Set(particularsOf(text.replace(CITATION_OR_ITEM, "")))].filter((found) => !known.has(found));
}

export function isSupported(statement: string, grounds: string): boolean {
  const own = new Set(words(statement));
  return own.intersection(new Set(words(grounds))).size / own.size >= SUPPORTED_FROM;
}
