import { words } from "../similar/words.ts";

const SYLLABIC = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
const EMPTY_WORDS = new Set(
  words(
    `something anything everything thing stuff issue problem bug error wrong broken weird strange not no doesn isn work
    help fix look check need someone anyone urgent asap seems really now happening going few various`,
  ),
);

/** A title's length, counting a Chinese, Japanese or Korean character as the three letters that it stands for. */
export function titleLength(title: string): number {
  return title.length + 2 * (title.match(SYLLABIC)?.length ?? 0);
}

/** Whether a title names its subject, unlike "Something is really wrong, please help". */
export function isSpecific(title: string): boolean {
  return words(title).filter((word) => !EMPTY_WORDS.has(word)).length >= 2;
}
