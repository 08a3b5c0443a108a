const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could did do does
  doing don for from had has have having he her here hey hi him his how i if in into is it its just ll me more most my
  of on or other our please re s she should so some such t than thanks that the their them then there these they this
  those to too us ve very was we were what when where which while who why will with would you your`.split(/\s+/),
);

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]`;
const PART = new RegExp(
  String.raw`(${UNSPACED}+)|\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|\p{N}+|[[\p{L}\p{M}]--[\p{Lu}\p{Ll}${UNSPACED}]]+`,
  "gv",
);

/** Makes "fails", "failed" and "failing" one word. The result need not be a word of English. */
function stem(word: string): string {
  if (word.length < 4 || word.length > 30) return word;
  return word
    .replace(/(?<=..)ie[sd]$/, "y")
    .replace(/(?<=[^sui])s$/, "")
    .replace(/(?<=[aeiouy].*)(?<=...)(?:ing|ed)$|(?<=...)e$/, "")
    .replace(/(?<=..)([b-df-hj-np-tv-z])\1$/, "$1");
}

/** Scripts that are written without spaces are compared by pairs of characters. */
function characterPairs(run: string): string[] {
  const characters = [...run];
  return characters.length === 1 ? characters : characters.slice(1).map((next, at) => characters[at] + next);
}

/** The words that tell texts apart, in order: identifiers split, in lower case, stemmed, without stop words. */
export function words(text: string): string[] {
  return [...text.normalize("NFKC").matchAll(PART)].flatMap(([part, unspaced]) => {
    if (unspaced) return characterPairs(unspaced);
    const word = part.toLowerCase();
    return STOP_WORDS.has(word) ? [] : stem(word);
  });
}
