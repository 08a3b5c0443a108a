import { HANDLE, NAME, person } from "./people.ts";
import { firstWord, isVerb } from "./verbs.ts";

const SOMEONE = `(?:${HANDLE}|${NAME})`;
const FIRST_OF_SEVERAL = `(?<name>${SOMEONE})(?:(?:,| and| &|/) ?${SOMEONE}){0,5}`;

/** The ways in which an action item names its owner. A `loose` one counts only if the work then opens with a verb. */
const FORMS = [
  {
    loose: false,
    pattern: `^(?<name>${HANDLE}|\\S{1,60}@[\\w.-]{1,60})(?:(?:,| and| &) ${HANDLE})*(?:[:,]| [—–-]| to| will)? `,
  },
  { loose: false, pattern: `[ ,]{0,2}\\(?(?:[Oo]wner|[Aa]ssignee|[Aa]ssigned to):? (?<name>${SOMEONE}|[\\w.-]+)\\)?` },
  { loose: true, pattern: `^\\[?${FIRST_OF_SEVERAL}(?:\\]:?|:| [—–-]| to| will| should) ` },
  { loose: true, pattern: "^(?<name>[a-z][\\w.-]{1,60})(?: to| will) " },
  { loose: true, pattern: ` (?:\\(|\\[|[—–-] |-> |→ )(?<name>${SOMEONE})(?:[)\\]]|(?=,)|\\.?$)` },
  { loose: false, pattern: `(?<! to| with| for| from) (?<name>${HANDLE})$` },
].map(({ loose, pattern }) => ({ loose, pattern: new RegExp(pattern, "u") }));

/** Splits "Ravi to rotate the keys" or "Rotate the keys (Ravi)" into who and what. */
export function ownerOf(item: string): { name?: string; work: string } {
  for (const { loose, pattern } of FORMS) {
    const match = pattern.exec(item);
    const word = match?.groups?.name;
    if (!match || !word) continue;
    const work = item.replace(match[0], "");
    // "Remember to rotate the keys" names nobody.
    if (!loose || (isVerb(firstWord(work)) && !isVerb(word.toLowerCase()))) return { name: person(word), work };
  }
  return { work: item };
}
