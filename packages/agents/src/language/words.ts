const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could did do does
  doing don for from had has have having he her here hey hi him his how i if in into is it its just ll me more most my
  of on or other our please re s she should so some such t than thanks that the their them then there these they this
  those to too us ve very was we were what when where which while who why will with would you your`.split(/\s+/),
);

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]`;
const IS_UNSPACED = new RegExp(UNSPACED, "v");

/** Runs are bounded, so that megabytes without a space cannot overflow the matcher's stack. */
const PART = new RegExp(
  [
    String.raw`\p{Lu}?\p{Ll}[\p{Ll}\p{M}]{0,99}`,
    String.raw`\p{Lu}{1,100}(?:s(?!\p{Ll}))?(?!\p{Ll})`,
    String.raw`\p{N}{1,100}(?:\.\p{N}{1,100}){0,9}`,
    `${UNSPACED}{1,100}`,
    String.raw`[[\p{L}\p{M}]--[\p{Lu}\p{Ll}${UNSPACED}]]{1,100}`,
  ].join("|"),
  "gv",
);

/** Makes "fails", "failed" and "failing" one word. The result need not be a word of English. */
function stem(word: string): string {
  if (word.length < 4) return word;
  return word
    .replace(/(?<=..)ie[sd]$/, "y")
    .replace(/(?<=[^su])s$/, "")
    .replace(/(?<=...)(?:ing|(?<!e)ed|e)$/, "")
    .replace(/(?<=..)([b-df-hj-np-tv-z])\1$/, "$1");
}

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
const MOST_REMEMBERED = 50_000;
const remembered = new Map<string, readonly string[]>();

function wordsOfPart(part: string): readonly string[] {
  const known = remembered.get(part);
  if (known) return known;
  const found = normalize(part);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  if (part.length <= LONGEST_COPY) remembered.set(part, found);
  return found;
}

/**
 * The words that tell texts apart, in order: in lower case, stemmed, and without stop words. Identifiers are split, and
 * a version such as 3.2.1 stays whole.
 */
export function words(text: string): string[] {
  const found: string[] = [];
  for (const part of text.normalize("NFKC").match(PART) ?? []) for (const word of wordsOfPart(part)) found.push(word);
  return found;
}
