import { uniq } from "es-toolkit";
import { stem } from "porter2";

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could did do does
  doing don for from had has have having he her here hey hi him his how i if in into is it its just ll me more most my
  of on or other our please re s she should so some such t than thanks that the their them then there these they this
  those to too us ve very was we were what when where which while who why will with would you your`.split(/\s+/),
);

/** Bounded, so that megabytes without a space cannot overflow the matcher's stack. */
export const WORD = String.raw`[\p{L}\p{N}\p{M}]{1,60}`;
const TOKEN = new RegExp(String.raw`${WORD}(?:(?:'(?=\p{L})|\.(?=\p{N}))${WORD}){0,9}%?|[?!,:;]`, "gu");
const PUNCTUATION = /['.%?!,:;]/;

/** Words as they are written, and the marks that divide a sentence. "don't", "v3.2.1" and "100%" are one token each. */
export function tokenize(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** Each run of letters and digits once, as it is written. */
export function distinctWords(text: string): string[] {
  const runs = uniq(tokenize(text)).flatMap((token) => (PUNCTUATION.test(token) ? token.split(PUNCTUATION) : token));
  return uniq(runs).filter(Boolean);
}

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]`;
export const IS_UNSPACED = new RegExp(UNSPACED, "v");

/** Divides a token where its case or script changes. */
const PART = new RegExp(
  [
    String.raw`\p{Lu}?\p{Ll}[\p{Ll}\p{M}]*`,
    String.raw`\p{Lu}+(?:s(?!\p{Ll}))?(?!\p{Ll})`,
    String.raw`\p{N}+(?:\.\p{N}+)*`,
    `${UNSPACED}+`,
    String.raw`[[\p{L}\p{M}]--[\p{Lu}\p{Ll}${UNSPACED}]]+`,
  ].join("|"),
  "gv",
);

/** Scripts that are written without spaces are compared by pairs of characters. */
function characterPairs(run: string): string[] {
  const characters = [...run];
  return characters.length === 1 ? characters : characters.slice(1).map((next, at) => characters[at] + next);
}

function normalize(part: string): string[] {
  if (IS_UNSPACED.test(part)) return characterPairs(part);
  const word = part.toLowerCase();
  return STOP_WORDS.has(word) ? [] : [stem(word)];
}

/** V8 keeps a longer substring as a view, which holds its whole text in memory. */
export const LONGEST_COPY = 12;
const MOST_CACHED = 50_000;
const cache = new Map<string, readonly string[]>();

function wordsOfToken(token: string): readonly string[] {
  const known = cache.get(token);
  if (known) return known;
  const found = (token.match(PART) ?? []).flatMap(normalize);
  if (cache.size >= MOST_CACHED) cache.clear();
  if (token.length <= LONGEST_COPY) cache.set(token, found);
  return found;
}

/**
 * The words that tell texts apart, in order: in lower case, stemmed by Snowball, and without stop words. Identifiers
 * are split, and a version such as 3.2.1 stays whole.
 */
export function words(text: string): string[] {
  const found: string[] = [];
  for (const token of tokenize(text.normalize("NFKC"))) for (const word of wordsOfToken(token)) found.push(word);
  return found;
}
